import "../styles/assists.css";
import { element } from "../dom";

/** The numbers in a section's named inputs. One that is out of range says so, and counts as it last did. */
export function connectSettings<Name extends string>(section: HTMLElement, changed: () => void): Record<Name, number> {
  const values: Record<string, number> = {};
  for (const input of section.querySelectorAll<HTMLInputElement>("input[name]")) {
    const output = element(`output[for=${input.id}]`, section);
    const read = () => {
      if (input.validity.valid) values[input.name] = input.valueAsNumber;
      output.textContent = input.type === "range" ? `${input.value}%` : input.validationMessage;
    };
    read();
    input.addEventListener("input", () => {
      read();
      changed();
    });
  }
  return values;
}
