import "../styles/records.css";

const all = document.querySelector<HTMLInputElement>("[data-tick-all]");
if (all) {
  const form = all.form!;
  const boxes = [...form.querySelectorAll<HTMLInputElement>("[name=id]")];
  const showTicks = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    form.querySelector<HTMLButtonElement>("[data-needs-ticks]")!.disabled = ticked === 0;
  };
  all.addEventListener("change", () => {
    for (const box of boxes) box.checked = all.checked;
  });
  form.addEventListener("change", showTicks);
  window.addEventListener("pageshow", showTicks);
}

// Blank filters stay out of the address, which people copy and send.
document.querySelector<HTMLFormElement>(".record-search")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of Array.from(formData)) if (value === "") formData.delete(name);
});
