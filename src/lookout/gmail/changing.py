"""Drafting, sending and labelling. What a call touched is people, ids and labels, never a message's words."""

from lookout.chats.notices import some
from lookout.connectors.connector import Result
from lookout.gmail.arguments import Compose, Label
from lookout.gmail.composing import Composed, composed, people_in
from lookout.gmail.mailbox import Mailbox
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_LEADS_TO_DELETION = {"TRASH", "SPAM"}
_THREADING = ["From", "Reply-To", "To", "Cc", "Subject", "Message-ID", "References", "In-Reply-To"]


async def _composed(mailbox: Mailbox, given: Compose) -> Composed:
    answered: Json | None = None
    if given.reply_to:
        answered = await mailbox.get(
            f"messages/{given.reply_to}", format="metadata", metadataHeaders=_THREADING
        )
    return composed(given, mailbox.account.email, answered)


async def draft(mailbox: Mailbox, given: Compose) -> Result:
    made = await _composed(mailbox, given)
    if given.draft:
        saved = await mailbox.change(
            f"drafts/{given.draft}", {"id": given.draft, "message": made.message}, "PUT"
        )
    else:
        saved = await mailbox.change("drafts", {"message": made.message})
    to = f" to {some(made.recipients)}" if made.recipients else ""
    return Result(
        f"Saved the draft {saved['id']}{to}, in thread {saved['message']['threadId']}. It is not sent.",
        touched=f"{'Rewrote' if given.draft else 'Wrote'} a draft{to}",
    )


async def send(mailbox: Mailbox, given: Compose) -> Result:
    if given.draft:
        if given != Compose(draft=given.draft):
            next = "To change it, write the draft again first. Nothing was sent."
            raise Refusal("invalid_arguments", "A draft is sent as it is, so give only `draft`.", next)
        saved = await mailbox.get(f"drafts/{given.draft}", format="metadata")
        recipients = [address for _, address in people_in(saved["message"]["payload"], "To", "Cc", "Bcc")]
        path, body = "drafts/send", {"id": given.draft}
    else:
        made = await _composed(mailbox, given)
        path, body, recipients = "messages/send", made.message, made.recipients
    if not recipients or not (given.draft or given.body.strip()):
        raise Refusal("invalid_arguments", "A message needs a recipient and a body.", "Nothing was sent.")
    sent, what = (
        await mailbox.change(path, body),
        "a draft" if given.draft else "a reply" if given.reply_to else "a message",
    )
    return Result(
        f"Sent to {some(recipients)}, as message {sent['id']} in thread {sent['threadId']}.",
        touched=f"Sent {what} to {some(recipients)}",
    )


async def label(mailbox: Mailbox, given: Label) -> Result:
    ids = {name.casefold(): id for id, name in (await mailbox.labels()).items()}
    if not (given.add or given.remove):
        raise Refusal("invalid_arguments", "Give `add` or `remove`.", "Name at least one label.")
    if _LEADS_TO_DELETION & {name.upper() for name in given.add}:
        message = "Gmail deletes what is in Trash or Spam, and Lookout doesn't delete mail."
        raise Refusal("not_allowed", message, "Archive it instead: remove INBOX.")
    if unknown := [name for name in given.remove if name.casefold() not in ids]:
        raise Refusal("gmail_not_found", f"There is no label {unknown[0]!r}.", "`labels` lists them.")
    for name in given.add:
        if name.casefold() not in ids:
            ids[name.casefold()] = (await mailbox.change("labels", {"name": name}))["id"]
    change = {
        "addLabelIds": [ids[name.casefold()] for name in given.add],
        "removeLabelIds": [ids[name.casefold()] for name in given.remove],
    }
    done, threads, stopped = 0, list(dict.fromkeys(given.threads)), ""
    for thread in threads:
        try:
            await mailbox.change(f"threads/{thread}/modify", change)
        except Refusal as refusal:
            stopped = f" It stopped at thread {thread}: {refusal.message} {refusal.next}"
            break
        done += 1
    changes = [
        f"{verb} {some(names)}" for verb, names in (("added", given.add), ("removed", given.remove)) if names
    ]
    count = f"{done} of {len(threads)}" if stopped else str(done)
    touched = f"Labelled {count} thread{'s' * (len(threads) > 1)}: {'; '.join(changes)}"
    return Result(f"{touched}.{stopped}", failed=bool(stopped), touched=touched)
