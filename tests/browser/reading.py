"""What leads and raters do in a study's pages."""


def save_step(lead):
    with lead.expect_navigation():
        lead.get_by_role("button", name="Save and go on").click()


def start_reading(page):
    page.get_by_role("link", name="Start reading").click()
    page.get_by_label("Oral pathologist").check()
    page.get_by_label("Years of experience").fill("12")
    page.get_by_role("button", name="Start reading").click()


def answer(page, keys):
    page.locator("#submit:enabled").wait_for()
    for key in [*keys, "Enter"]:
        page.keyboard.press(key)
