// Fills the settings from the answers and the chosen preset, and shows only those that apply.
import { element, pageConfig } from "../dom";

type Value = string | number | boolean | string[];
type Values = Record<string, Value>;
interface Config {
  starts: Record<string, Values>;
  deciders: string[];
  hidden: Record<string, string[]>;
  protocols: Record<string, string>;
  /** The samples for each kind of image. */
  recommended?: Record<string, string>;
  /** By "kind/samples". */
  follows?: Record<string, Values>;
}
type Control = HTMLInputElement | HTMLSelectElement;

const { starts, deciders, hidden, protocols, recommended = {}, follows = {} } = pageConfig<Config>();
const form = element<HTMLFormElement>("#plan");
const controls = (name: string) => [...form.querySelectorAll<Control>(`[name="${name}"]`)];
const isTicked = (control: Control): control is HTMLInputElement & { type: "checkbox" | "radio" } =>
  ["checkbox", "radio"].includes(control.type);

function chosen(name: string): string {
  const [first] = controls(name);
  if (first?.type === "radio") return form.querySelector<Control>(`[name="${name}"]:checked`)?.value ?? "";
  if (first && isTicked(first)) return String(first.checked);
  return first?.value || String(start()[name] ?? "");
}

const start = (): Values => starts[chosen("preset")] ?? {};

/** What the samples change of the preset's settings, unless they are the preset's own. */
function following(): Values {
  return start().samples === chosen("samples") ? {} : (follows[`${chosen("kind")}/${chosen("samples")}`] ?? {});
}

function isOn(control: HTMLInputElement, value: Value): boolean {
  if (control.type === "radio") return control.value === String(value);
  return Array.isArray(value) ? value.includes(control.value) : value === true;
}

function fill(values: Values): void {
  for (const [name, value] of Object.entries(values)) {
    for (const control of controls(name)) {
      if (!isTicked(control)) control.value = String(value);
      // "The grade" cannot be chosen where there are too few grades.
      else if (!(control.type === "radio" && control.disabled)) control.checked = isOn(control, value);
    }
  }
}

function answer(name: string): void {
  if (name === "preset") fill(start());
  if (name === "kind" && !("samples" in start())) fill({ samples: recommended[chosen("kind")]! });
  if (name === "samples" || (["preset", "kind"].includes(name) && !("samples" in start()))) {
    const usual = { ...start(), ...following() };
    fill(Object.fromEntries(Object.keys(Object.values(follows)[0] ?? {}).map((one) => [one, usual[one]!])));
  }
}

function showThoseThatApply(): void {
  const unused = hidden[deciders.map(chosen).join("/")] ?? [];
  const usual = { ...start(), ...following() };
  let changed = false;
  for (const box of form.querySelectorAll<HTMLElement>("[data-setting]")) {
    const name = box.dataset.setting!;
    const shown = name in protocols ? protocols[name] === chosen("protocol") : !unused.includes(name.replace("own_", ""));
    const value = usual[name] ?? "";
    box.hidden = !shown;
    for (const control of controls(name)) {
      control.disabled = !shown;
      if (!shown) continue;
      // What was hidden was not sent, so it comes back from the server empty.
      if (control.value === "") control.value = String(value);
      if (isTicked(control)) changed ||= control.checked !== isOn(control, value);
      else changed ||= control.value !== String(value) && Number(control.value) !== value;
    }
  }
  form.querySelector("#changed")?.toggleAttribute("hidden", !changed);
}

form.addEventListener("change", ({ target }) => {
  const { name } = target as Control;
  form.querySelector(`.question#setting-${name} .invalid-feedback`)?.remove();
  answer(name);
  showThoseThatApply();
});
window.addEventListener("pageshow", showThoseThatApply);

// Answers given before this script arrived. After Back or a reload the browser restores the settings too.
const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
if (visit?.type === "navigate") {
  const early = ["preset", "kind", "samples"].map((name) =>
    form.querySelector<HTMLInputElement>(`[name="${name}"]:checked:not([checked])`),
  );
  for (const radio of early) {
    if (!radio) continue;
    radio.checked = true;
    answer(radio.name);
  }
}
