"""The console's objects, causes, rights and logins."""

import os
import signal
import subprocess

import xa
from browser import MARKUP
from certificates import Authority
from harness import free_port, wait_until
from raw_client import RawClient
from selenium.webdriver import ActionChains, Keys

import mqi
from web import PASSWORD, Web, put_dead_letter

HIDDEN = "You may not see this"


def put_both_kinds(queue, persistent, volatile):
    with mqi.connect("QM1") as conn:
        for number in range(persistent + volatile):
            conn.put(queue, f"order {number}", Format=b"MQSTR   ", Persistence=int(number < persistent))


def offered(browser):
    return browser.texts(".heading button")


def test_a_queue_is_created_changed_cleared_and_deleted(web, browser):
    qmgr = web.qmgr
    qmgr.mqsc("DEFINE QALIAS(PAY) TARGET('pay/in')")
    browser.log_in(web)
    ActionChains(browser.driver).double_click(browser.find("button", "New queue")).perform()
    browser.fill(name="pay/in", DESCR="Ann's <b id=injected>", DEFPSIST="YES")
    browser.find("pre", "DEFINE QLOCAL('pay/in') DEFPSIST(YES) DESCR('Ann''s <b id=injected>')")
    browser.find(".callout", "An untouched put would be persistent")
    assert len(browser.texts("dialog")) == 1
    browser.confirm("Through PAY it would be non-persistent")
    browser.find(".heading", "Ann's <b id=injected>")

    browser.press("Change")
    browser.fill(MAXDEPTH="1) DEFPSIST(NO")
    browser.find(".callout", "MAXDEPTH takes")
    browser.fill(MAXDEPTH="77", REQPSIST="EXPLICIT")
    browser.confirm("An untouched put would be refused")
    assert browser.focus() == "change"
    assert "admin" in browser.find("tr", "MAXDEPTH: 5000 → 77").text
    assert qmgr.attribute("QLOCAL('pay/in')", "DEFPSIST") == "YES"

    put_both_kinds("pay/in", 2, 1)
    browser.press("Clear")
    browser.find(".callout", "drops 3 messages: 2 persistent, 1 non-persistent")
    put_both_kinds("pay/in", 1, 0)
    browser.submit()
    browser.find(".problem", "now holds 3 persistent messages")
    browser.type(Keys.ESCAPE)
    browser.press("Clear")
    browser.confirm("3 persistent")
    browser.find("tr", "dropped 4 messages: 3 persistent")

    put_both_kinds("pay/in", 1, 0)
    browser.press("Delete", ".heading button")
    browser.confirm("drops 1 message: 1 persistent")
    browser.go("queues/pay%2Fin")
    browser.find(".nothing", "There is no queue pay/in")
    assert offered(browser) == []


def test_topics_and_subscriptions_are_created_used_changed_and_deleted(web, browser):
    qmgr = web.qmgr
    qmgr.mqsc("DEFINE TOPIC(PRICES) TOPICSTR('price') DEFPSIST(YES)")
    browser.log_in(web, "topics")
    browser.press("New topic")
    browser.fill(name="GOLD", TOPICSTR="price/gold")
    browser.confirm("persistent taken from DEFPSIST of TOPIC(PRICES)")
    browser.go("subscriptions")
    browser.press("New subscription")
    browser.fill(name="ann's 50% gold/#", TOPICSTR="price/gold", DESTCLAS="MANAGED")
    browser.confirm("DEFINE SUB('ann''s 50% gold/#')")
    browser.press("Change")
    browser.press("more attributes", "summary")
    browser.fill(USERDATA="desk 4")
    browser.confirm("USERDATA('desk 4')")

    browser.go("topics/GOLD")
    browser.press("Publish a message")
    browser.fill(text="1900")
    browser.confirm("Persistence", "Published a message to GOLD")
    browser.press("Change")
    browser.fill(DEFPSIST="NO")
    browser.confirm("would be non-persistent")
    with mqi.connect("QM1") as conn:
        conn.publish("price/gold", "1901", options=mqi.MQPMO_RETAIN)
    browser.press("Clear")
    browser.confirm("drops the retained publication", "cleared")
    browser.press("Delete")
    browser.confirm("DELETE TOPIC('GOLD')")

    browser.go("subscriptions")
    browser.press("ann's 50% gold/#", "a")
    browser.press("Clear its queue")
    browser.confirm("drops 2 messages: 1 persistent, 1 non-persistent")
    with mqi.connect("QM1") as conn:
        conn.publish("price/gold", "1902")
    browser.press("Delete")
    browser.confirm("drops 1 message: 1 persistent")
    browser.find(".nothing", "There are no subscriptions")


def test_a_channel_says_why_it_retries_and_why_it_is_stopped(web, browser):
    web.qmgr.mqsc("DEFINE QLOCAL(X) USAGE(XMITQ)")
    browser.log_in(web, "channels")
    browser.press("New channel")
    browser.fill(name="TO.B", type="Sender", CONNAME=f"127.0.0.1({free_port()})", XMITQ="X")
    browser.confirm("CHLTYPE(SDR)")
    browser.press("Ping")
    browser.find("#notices", "The ping failed")
    browser.press("Start")
    assert "refused" in browser.find(".callout", "It tries again in").text
    browser.press("Stop")
    browser.confirm("Nobody is connected")
    browser.find(".callout", "An operator stopped it")

    browser.press("X", "a[data-key='queue X']")
    browser.find(".callout", "Start that channel")
    assert "Put a message" not in offered(browser) and "GET(ENABLED)" not in browser.find("main").text
    browser.go("channels/TO.B")
    browser.press("Change")
    browser.press("more attributes", "summary")
    browser.fill(SHORTRTY="0", LONGRTY="0")
    browser.confirm("ALTER CHANNEL('TO.B') CHLTYPE(SDR) LONGRTY(0) SHORTRTY(0)")
    browser.press("Start")
    assert "refused" in browser.find(".callout", "It has used up its retries").text
    browser.press("Delete")
    browser.confirm("DELETE CHANNEL('TO.B')")
    browser.find(".nothing", "There are no channels")


def test_who_is_connected_shows_on_queues_and_before_a_stop(web, browser):
    web.qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    conn = mqi.connect("QM1", channel="APP", port=web.qmgr.listen())
    conn.open("Q", mqi.MQOO_OUTPUT).put("x", syncpoint=True)
    browser.log_in(web, "queues/Q")
    browser.find(".callout", "Uncommitted: 1 message")
    assert "Q put" in browser.find("tr", "127.0.0.1").text
    browser.go("channels")
    browser.press("Stop")
    browser.find("tr", "127.0.0.1")
    browser.type(Keys.ESCAPE)
    assert web.qmgr.attribute("CHSTATUS(APP)", "STATUS") == "RUNNING"
    browser.go("connections")
    browser.type("/", "APP")
    browser.find(".pager", "1 to 1 of 1")
    browser.press("End")
    browser.confirm("backs out its work on 1 message")
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        conn.commit()
    assert web.qmgr.depth("Q") == 0


def test_work_in_doubt_is_shown_and_ended(web, browser):
    qmgr, partner = web.qmgr, web.qmgr.home.create("B")
    partner.mqsc("DEFINE CHANNEL(TO.B) CHLTYPE(RCVR)")
    qmgr.mqsc(
        "DEFINE QLOCAL(OUT)\nDEFINE QLOCAL(B) USAGE(XMITQ)\nDEFINE QREMOTE(R) RNAME(Q) RQMNAME(B)\n"
        f"DEFINE CHANNEL(TO.B) CHLTYPE(SDR) XMITQ(B) CONNAME('127.0.0.1({partner.listen()})')\n"
        "START CHANNEL(TO.B)"
    )
    wait_until(lambda: qmgr.attribute("CHSTATUS(TO.B)", "STATUS") == "RUNNING")
    os.kill(partner.pid, signal.SIGSTOP)
    put_both_kinds("R", 1, 0)
    wait_until(lambda: qmgr.attribute("CHSTATUS(TO.B)", "INDOUBT") == "YES")
    qmgr.mqsc("STOP CHANNEL(TO.B) MODE(FORCE)")
    for name in ("one", "two"):
        xa.leave_in_doubt(name, "Q", "OUT")

    browser.log_in(web, "channels/TO.B")
    browser.press("Back out")
    browser.confirm("sends 1 message again", "resolved")
    browser.go("queues/OUT")
    browser.press("Work in doubt holds 2 puts and 0 gets", "a")
    browser.press("Commit")
    browser.confirm("what the transaction got: 1 persistent message")
    browser.wait(lambda: len(browser.texts("tbody tr")) == 1, "single row")
    browser.press("Back out")
    browser.confirm("what the transaction put: 1 persistent message")
    browser.find(".nothing", "No transaction is in doubt")
    assert [qmgr.depth(queue) for queue in ("B", "Q", "OUT")] == [1, 1, 1]


def test_a_finding_is_fixed_from_its_objects_page_and_the_route_follows(web, browser):
    web.qmgr.mqsc("ALTER QLOCAL(Q) DEFPSIST(YES)\nDEFINE QALIAS(PAY) TARGET(Q)")
    browser.log_in(web, "audit")
    browser.press("PAY", ".findings a")
    browser.find(".route .decides", "DEFPSIST(NO)")
    browser.press("Apply the fix")
    browser.confirm("ALTER QALIAS(PAY) DEFPSIST(YES)")
    browser.find(".route .decides", "DEFPSIST(YES)")
    browser.wait(lambda: not browser.texts(".findings"), "end of the finding")


def test_the_mqsc_box_asks_before_it_drops_and_the_log_and_history_tell(web, browser):
    put_both_kinds("Q", 2, 0)
    browser.log_in(web, "mqsc")
    browser.fill(
        script="define qlocal(new) +\n  descr('a')\n* a comment\nDISPLAY QLOCAL(NEW) DESCR\nDISPLAY NOTHING"
    )
    browser.submit()
    browser.find("h2", "3 commands, 1 failed")
    browser.find("pre", "DESCR(a)")
    browser.fill(script="CLEAR QLOCAL(Q)")
    browser.submit()
    browser.find(".callout", "drops 2 messages: 2 persistent")
    assert web.qmgr.depth("Q") == 2
    browser.submit()
    browser.find("h2", "1 command, 0 failed")
    browser.go("history")
    assert "admin" in browser.find("tr", "dropped 2 messages").text
    browser.go("log")
    browser.type("/", "ten2010")
    browser.find(".pager", "1 to 1")
    assert "by user 'admin'" in browser.find("tr", "Dropped 2 messages from queue Q").text


def test_the_list_of_queues_is_searched_sorted_and_paged(web, browser):
    web.qmgr.mqsc(
        "\n".join(f"DEFINE QLOCAL({kind}.{number:02})" for kind in ("APP", "MYAPP") for number in range(60))
    )
    put_both_kinds("MYAPP.07", 7, 2)
    browser.log_in(web)
    browser.press("Next")
    browser.find(".pager", "51 to 100")
    browser.driver.refresh()
    browser.find(".pager", "51 to 100")
    browser.press("Depth", "th button")
    browser.find("tbody tr:first-child:has(.bar[aria-label='7 persistent, 2 non-persistent'])", "MYAPP.07")
    browser.type("/", "app.*")
    browser.find(".pager", "of 60 queues")
    browser.press("Queue", "th button")
    browser.press("Queue", "th button")
    browser.find("tbody tr:first-child", "APP.59")
    browser.send("[type=search]", "", Keys.CONTROL, "a", Keys.NULL, "SYSTEM.DEAD.LETTER.QUEUE")
    browser.find("tbody tr:only-child", "SYSTEM.DEAD.LETTER.QUEUE")


def test_every_valid_name_has_a_page_that_works(web, browser):
    names = ["PCT%", "..", ".", "a/../b", "%41", "/"]
    web.qmgr.mqsc("\n".join(f"DEFINE QLOCAL('{name}')" for name in names))
    browser.log_in(web, "queues/PCT%")
    for name in names:
        browser.go(f"queues/{name}")
        browser.press("Put a message")
        browser.fill(text=f"for {name}")
        browser.confirm("Persistence", f"to {name}.")
        browser.find(".route", name)
        browser.press(f"for {name}")
        browser.find("pre", f"for {name}")
        assert web.qmgr.depth(name) == 1


def test_a_user_with_few_rights_is_offered_those_and_told_of_the_rest(home, browser):
    site = Web(home.create("QM1", start=False)).serve("--http-keys", Authority(home.path, "ca").issue("web"))
    site.url = site.url.replace("http", "https")
    site.qmgr.mqsc(
        "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(SECRET)\nDEFINE QLOCAL(READ)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
        "DEFINE TOPIC(T) TOPICSTR('t')\nALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"
    )
    site.grant("app", Q="PUT,GET,BROWSE,INQ", READ="BROWSE,DSP")
    put_both_kinds("READ", 1, 0)
    with mqi.connect("QM1") as conn:
        put_dead_letter(conn, "SYSTEM.DEAD.LETTER.QUEUE", "GONE", "x")
    browser.log_in(site, user="app")
    browser.find(".tile", HIDDEN)
    browser.find(".pager", "of 2 queues that you may see")
    pages = "topics subscriptions channels connections dead-letters transactions replication log"
    for page in (*pages.split(), "queues/SECRET", "audit"):
        browser.go(page)
        browser.find(".nothing", HIDDEN)
        assert offered(browser) in ([], ["Run again"]), page
    asked = (
        "return performance.getEntriesByType('resource').filter(e => e.name.includes(arguments[0])).length"
    )
    polls = browser.run(asked, "/session")
    browser.wait(lambda: browser.run(asked, "/session") > polls + 1, "two more refreshes")
    assert browser.run(asked, "/audit?") == 1

    browser.go("queues/READ")
    browser.send("[data-key='choose page']", "", Keys.SPACE)
    assert (offered(browser), browser.texts(".toolbar .actions button")) == ([], ["Copy", "Download"])
    browser.press("Copy")
    browser.fill(to="Q")
    browser.submit()
    browser.find(".problem", "lacks SETALL authority on QUEUE 'Q'")
    browser.go("queues/Q")
    browser.press("Put a message")
    assert offered(browser) == ["Put a message"]
    browser.fill(text=MARKUP)
    browser.confirm("Persistence")
    browser.press(MARKUP)
    browser.press("Delete")
    browser.confirm("drops 1 message: 1 persistent")
    assert "User 'app' at 127.0.0.1 deleted 1 message from queue Q (1 persistent)" in site.qmgr.log()
    browser.go("mqsc")
    browser.fill(script="ALTER QLOCAL(Q) MAXDEPTH(1)")
    browser.submit()
    browser.find("pre", "lacks CHG")
    loaded = browser.run("return performance.getEntriesByType('resource').map(e => e.name)")
    assert all(address.startswith(site.url) for address in loaded)
    browser.press("Log out")
    browser.find("[name=password]")


def test_logins_to_two_queue_managers_on_one_host_both_stay(web, browser):
    other = Web(web.qmgr.home.create("QM2", start=False)).serve()
    other.add_user("admin", "mqm")
    browser.log_in(web)
    browser.log_in(other)
    for site in (web, other):
        browser.driver.get(site.url)
        browser.find(".qmgr", site.qmgr.name)


def test_a_form_outlasts_its_login(web, browser):
    browser.log_in(web, "queues/Q")
    browser.press("Put a message")
    browser.fill(text="half a letter")
    web.qmgr.stop()
    web.serve()
    browser.find("p", "The login has ended")
    browser.type(Keys.ESCAPE, Keys.ESCAPE)
    browser.fill(password=PASSWORD + Keys.ENTER)
    assert browser.find("textarea").get_property("value") == "half a letter"
    browser.confirm("Persistence", "Put a message")
    assert web.get("Q").text == "half a letter"


def test_a_put_that_gets_no_answer_says_so_and_happens_once(web, browser):
    browser.log_in(web, "queues/Q")
    browser.press("Put a message")
    browser.fill(text="once")
    pid = web.qmgr.pid
    os.kill(pid, signal.SIGSTOP)
    browser.submit()
    browser.press("Put", "footer button[aria-busy]")
    browser.find("#app .banner", "does not answer. What you see is from")
    browser.find(".problem", "may have happened")
    os.kill(pid, signal.SIGCONT)
    lose_the_next_answer = """
        const real = fetch;
        fetch = (path, how) => how.method !== "POST" || !path.includes("/messages") ? real(path, how)
            : real(path, how).then(() => { fetch = real; throw new TypeError("lost"); });"""
    browser.run(lose_the_next_answer)
    browser.submit()
    wait_until(lambda: web.qmgr.depth("Q") == 1)
    browser.confirm("may have happened", "Put a message")
    assert web.qmgr.depth("Q") == 1

    browser.press("Put a message")
    browser.run(lose_the_next_answer)
    browser.submit()
    browser.find(".problem", "may have happened")
    web.qmgr.kill()
    web.serve()
    browser.fill(password=PASSWORD + Keys.ENTER)
    browser.find("textarea")
    browser.submit()
    browser.find(".problem", "has restarted since")
    assert web.qmgr.depth("Q") == 2


def test_delayed_messages_show_their_destination_and_can_be_cancelled(web, browser):
    web.qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    with RawClient(web.qmgr.listen()) as client:
        client.put_later(client.negotiate("APP").connect().open("Q"), b"tomorrow", 86_400_000, 1)
    browser.log_in(web, "queues/SYSTEM.DDELAY.LOCAL.QUEUE")
    browser.find("td[data-label=Destination]", "Q")
    browser.press("tomorrow")
    browser.find("pre", "tomorrow")
    assert "Move" not in browser.texts("dialog button") and "Put a message" not in offered(browser)
    browser.press("Delete")
    browser.confirm("1 persistent", "Deleted 1 message")


def test_the_replication_page_follows_the_group_and_a_move_outlasts_a_failover(browser, new_group):
    group, sites = new_group(), {}
    for member in group:
        site = sites[member] = Web(member.create())
        member.home.spawn(
            "tenace", "serve", "--http", f"127.0.0.1:{site.port}", "QM1", stderr=subprocess.DEVNULL
        )
    active = group.settled()
    sites[active].add_user("admin", "mqm")
    active.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(TO)")
    for persistence in ("persistent", "nonPersistent"):
        sites[active].put("Q", persistence=persistence)
    browser.log_in(sites[active], "replication")
    browser.find(".tiles", "3 of 3")
    assert browser.find("tbody tr", "Active").text.split()[0] == active.instance
    browser.go("queues/Q")
    browser.press("Choose all")
    browser.press("Move")
    browser.fill(to="TO")
    browser.confirm("It moves 2 messages", "Moved 2 messages")
    active.kill()
    successor = group.active([member for member in group if member is not active])
    assert (successor.depth("Q"), successor.depth("TO")) == (0, 1)
    browser.log_in(sites[successor], "replication")
    browser.find(".tiles", "One more loss would stop")
    browser.find("tbody tr", "Disconnected")
