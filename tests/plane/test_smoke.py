import time
from tests.support.host import eventually
def test_it(machines):
    t=time.time()
    try:
        a,b,c=machines.start("a","b","c")
        print(time.time()-t)
        machines.cut(b); machines.mend(b); machines.kill_plane(); time.sleep(.5); machines.settle()
        print(time.time()-t)
        a.restart(); machines.settle()
        print(b.call("remove_machine",name="c"))
        eventually(lambda: c.call("plane")["state"]=="removed")
        print(c.call("plane"), time.time()-t)
        machines.settle(a,b)
        assert a.call("recovery_key")==b.call("recovery_key")!=c.call("recovery_key")
    finally:
        for h in machines.hosts: print(h.log())
        print((machines.hosts[0].home/"plane/nats.log").read_text()[-2500:])
