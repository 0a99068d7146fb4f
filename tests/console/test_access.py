"""Who may talk to the console."""

import asyncio
import logging

import pytest
from aiohttp import test_utils, web
from playwright.async_api import expect

from tests.console.served import PASSWORD, SENSORS, console
from wavewarden.console.login import GUESSES_PER_ADDRESS
from wavewarden.console.request_filter import TOKEN_HEADER
from wavewarden.console.server import MAX_BODY_BYTES
from wavewarden.console.visitor import visitor_of

pytestmark = pytest.mark.asyncio(loop_scope="session")  # the shared browser's loop

COMMANDS = "wavewarden/sealed/request"


async def test_only_its_own_page_under_its_own_name_is_served(house):
    async with console(house) as served:
        own = served.url.removesuffix("/")
        for headers in ({}, {"Origin": own, "Sec_Fetch_Site": "same-origin"}, {"Host": "localhost:1"}):
            assert (await served.post("news", **headers))[0] == 200, headers
        for headers in (
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec_Fetch_Site": "same-site"},
            {"Host": "rebound.example", "Origin": "http://rebound.example"},
            {"Host": "127.0.0.1.rebound.example"},
            {"Host": "[nonsense"},
            {"X_Forwarded_For": "192.0.2.1"},
        ):
            assert (await served.post("news", **headers))[0] == 403, headers


async def test_with_a_password_addresses_and_listed_names_are_served(house):
    async with console(house, console={"password": PASSWORD, "names": ["Alarm.example"]}) as served:
        statuses = {"alarm.example": 200, "192.0.2.7:8480": 200, "[2001:db8::1]": 200, "other.example": 403}
        for host, status in statuses.items():
            assert (await served.post("sign-in", {"password": PASSWORD}, Host=host))[0] == status, host


async def test_another_sites_page_can_neither_read_nor_command_nor_frame_it(house, probe, browser):
    async def elsewhere(_):
        return web.Response(
            text=f'<iframe src="{served.url}"></iframe><a href="{served.url}">go</a>',
            content_type="text/html",
        )

    app = web.Application()
    app.router.add_get("/", elsewhere)
    async with console(house, alarm={}) as served, test_utils.TestServer(app) as other:
        page = await browser.new_page()
        await page.goto(str(other.make_url("/")))
        assert not await page.frames[1].locator("#panel").count()
        fetch = """([url, options]) =>
            fetch(url, {method: "POST", body: '{"action": "ARM_AWAY"}', ...options})
            .then((response) => response.text(), () => "")"""
        for path in ("api/ask/alarm", "api/news"):
            for options in ({"mode": "no-cors"}, {"headers": {TOKEN_HEADER: "none"}}):
                assert await page.evaluate(fetch, [served.url + path, options]) == ""
        assert not probe.values(COMMANDS)

        await page.get_by_text("go").click()
        await expect(page.locator("#panel")).to_be_visible()


async def test_a_page_whose_calls_are_refused_says_why(house, browser):
    async with console(house, sensors=SENSORS) as served:
        page = await browser.new_page()
        proxied = {TOKEN_HEADER: "none", "X-Forwarded-For": "192.0.2.1"}
        await page.route("**/api/*", lambda route: route.continue_(headers=proxied))
        await page.goto(served.url)
        await expect(page.get_by_role("alert")).to_contain_text("needs a password behind a proxy")
        await page.unroute("**/api/*")
        await expect(page.locator("#connection")).to_have_text("Live")
        await expect(page.get_by_role("alert")).to_be_hidden()


async def test_nothing_of_the_home_is_served_without_the_password(house, probe):
    async with console(house, alarm={}, console={"password": PASSWORD}) as served:
        for path in ("home", "news", "ask/alarm", "ask/teach_walk"):
            assert (await served.post(path, {"action": "ARM_AWAY"}, token="guessed"))[0] == 401
        assert not probe.values(COMMANDS)
        token = (await served.post("sign-in", {"password": PASSWORD}))[1]["token"]
        assert (await served.post("news", token=token))[0] == 200
        await served.post("sign-out", token=token)
        assert (await served.post("news", token=token))[0] == 401


async def test_guesses_sent_all_at_once_are_bounded_too(house):
    async with console(house, console={"password": PASSWORD}) as served:
        answers = await asyncio.gather(*(served.post("sign-in", {"password": str(n)}) for n in range(40)))
        assert [status for status, _ in answers].count(401) == GUESSES_PER_ADDRESS
        assert (await served.post("sign-in", {"password": PASSWORD}))[0] == 429


async def test_signing_in_and_out_on_the_page(house, visit):
    async with console(house, sensors=SENSORS, console={"password": PASSWORD}) as served:
        page = await visit(served)
        await page.get_by_label("Password").fill("not the password")
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("That password is wrong.")).to_be_visible()
        await page.get_by_label("Password").fill(PASSWORD)
        await page.keyboard.press("Enter")
        await expect(page.locator("#connection")).to_have_text("Live")
        await page.reload()
        await page.get_by_role("button", name="Sign out").click()
        await expect(page.get_by_label("Password")).to_be_visible()
        await expect(page.locator("main")).to_be_hidden()


async def test_bad_requests_are_refused_and_no_secret_is_logged_or_echoed(house, probe, caplog):
    caplog.set_level(logging.DEBUG)
    secret = "s3cret-4711"
    async with console(house, alarm={}, console={"password": PASSWORD}) as served:
        token = (await served.post("sign-in", {"password": PASSWORD}))[1]["token"]
        answers = [
            await served.post("sign-in", {"password": secret}),
            await served.post("sign-in", {"password": [secret]}),
            await served.post("news", b"[" * 5000, token),
            await served.post("ask/alarm", secret.encode().ljust(MAX_BODY_BYTES + 1), token),
            await served.post("ask/calibrate", {}, token),
        ]
        assert [status for status, _ in answers] == [401, 400, 400, 413, 404]
        for command in (secret.encode(), {"action": secret}, {"action": "TRIGGER", "code": secret}):
            answers.append(await served.ask("alarm", command, token))
            assert answers[-1][1]["status"] == "refused"
        reader, writer = await asyncio.open_connection("127.0.0.1", served.config.console.port)
        writer.write(f"POST / HTTP/1.1\r\n{secret}\r\n\r\n".encode())
        assert b" 400 " in await reader.readline()
        writer.close()
    assert not probe.values(COMMANDS)
    assert not any(it in caplog.text + str(answers) for it in (secret, PASSWORD, token))


async def test_under_ingress_only_supervisors_address_is_served_and_may_frame_it(house):
    through_ingress = {
        "Host": "home.example",
        "Origin": "https://home.example",
        "X_Forwarded_For": "192.0.2.1",
    }
    async with console(house, console={"ingress": "127.0.0.1", "password": PASSWORD}) as served:
        assert (await served.post("news", **through_ingress))[0] == 200
        assert (await served.post("news", Sec_Fetch_Site="cross-site", **through_ingress))[0] == 403
        async with served.session.get(served.url) as response:
            assert "frame-ancestors 'self'" in response.headers["Content-Security-Policy"]
    async with console(house, console={"ingress": "127.0.0.2"}) as served:
        assert (await served.post("news", X_Forwarded_For="127.0.0.2"))[0] == 403
        async with served.session.get(served.url) as response:
            assert response.status == 403


@pytest.mark.parametrize(
    ("settings", "visitor"), [({"ingress": "127.0.0.1"}, [True, "abc", "Ann"]), ({}, [False, None, None])]
)
async def test_home_assistants_user_is_believed_only_under_ingress(house, monkeypatch, settings, visitor):
    async def who(request):
        return web.json_response(visitor_of(request))

    monkeypatch.setattr("wavewarden.console.actor.settings_routes", lambda _: [web.post("/api/who", who)])
    async with console(house, console=settings) as served:
        assert await served.post("who", X_Remote_User_Id="abc", X_Remote_User_Name="Ann") == (200, visitor)


async def test_only_the_pages_files_are_served(house):
    async with console(house) as served:
        for name, status in {
            "main.js": 200,
            "now/panel.js": 200,
            "..%2factor.py": 404,
            "actor.py": 404,
        }.items():
            async with served.session.get(served.url + name) as response:
                assert response.status == status
                assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
