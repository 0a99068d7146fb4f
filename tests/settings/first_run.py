"""Going through first run as a user who takes what is proposed. `app` is a page or the ingress frame."""

from playwright.async_api import expect


async def go_on(app, heading, button="Next"):
    await app.get_by_role("button", name=button, exact=True).click()
    await expect(app.get_by_role("heading", name=heading)).to_be_visible()


async def enter_code(app, code, button):
    dialog = app.get_by_role("dialog")
    await dialog.get_by_label("Code", exact=True).fill(code)
    await dialog.get_by_role("button", name=button, exact=True).click()


async def reach_the_test(app, name="Ann", code="0123"):
    """Up to "Try it out", by when the settings are saved."""
    await go_on(app, "Your household")
    await go_on(app, "Your last ten days")
    await go_on(app, "Choose your code")
    await app.get_by_label("Your name").fill(name)
    await app.get_by_label("Code", exact=True).fill(code)
    await app.get_by_label("Code again").fill(code)
    await go_on(app, "Try it out", "Save and test")


async def complete_first_run(app, name="Ann", code="0123", *, arm=False):
    """To its end, where the page loads itself anew and shows the panel."""
    await reach_the_test(app, name, code)
    await go_on(app, "All set")
    await app.get_by_role("button", name="Arm away" if arm else "Finish without arming").click()
    await expect(app.locator("[data-view=now]")).to_be_visible()
