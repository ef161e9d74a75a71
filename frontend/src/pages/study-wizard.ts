// A template's button fills the form's fields, which stay editable.
for (const button of document.querySelectorAll<HTMLButtonElement>("[data-fill]")) {
  button.addEventListener("click", () => {
    for (const [name, value] of Object.entries(JSON.parse(button.dataset.fill!) as Record<string, string>)) {
      (button.form!.elements.namedItem(name) as HTMLInputElement).value = value;
    }
  });
}
