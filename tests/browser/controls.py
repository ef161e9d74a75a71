"""Buttons and links, by what they say."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name, **options):
    page.get_by_role("link", name=name, exact=True).first.click(**options)
