// A template's button fills the form's fields, which stay editable.
for (const button of document.querySelectorAll<HTMLButtonElement>("[data-fill]")) {
  button.addEventListener("click", () => {
    for (const [name, value] of Object.entries(JSON.parse(button.dataset.fill!) as Record<string, string>)) {
      (button.form!.elements.namedItem(name) as HTMLInputElement).value = value;
    }
    button.form!.dispatchEvent(new Event("input"));
  });
}

// Where the form has all the reference grades, its positive grades are the references' too.
const references = [...document.querySelectorAll<HTMLInputElement>("[name=reference_positive]")];
const form = references[0]?.form;
if (form) {
  const showReferences = () => {
    const typed = (form.elements.namedItem("grades") as HTMLInputElement).value.split(/[,;]/).map((one) => one.trim());
    references[0]!.closest("fieldset")!.parentElement!.hidden = references.every((one) => typed.includes(one.value));
  };
  form.addEventListener("input", showReferences);
  showReferences();
}
