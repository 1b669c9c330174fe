import asyncio

from lookout.runtimes.turnstile import Turnstile


async def test_other_work_gets_in_between_and_a_cancelled_place_holds_nobody_up():
    turnstile, order = Turnstile(), []

    async def chat(name):
        await turnstile.enter()
        order.append(name)

    async def caller():
        for _ in range(5):
            order.append(".")
            await asyncio.sleep(0)

    chats = [asyncio.create_task(chat(name)) for name in "abcd"]
    calling = asyncio.create_task(caller())
    await asyncio.sleep(0)
    assert order == ["a", "."]
    chats[2].cancel()
    await asyncio.wait([*chats, calling])
    assert [name for name in "".join(order).split(".") if name] == ["a", "b", "d"]
