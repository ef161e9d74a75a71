import { element, fill } from "../dom";
import { fromDrop, fromInput, type Picked } from "../uploads/picking";
import { sendBatch, type UploadListener } from "../uploads/sending";

const form = element<HTMLFormElement>("#upload");
const button = element<HTMLButtonElement>("#send");
const clear = element("#clear");
const drop = element("#drop");
const files: Picked = new Map();
let sending = false;

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

function show(): void {
  const bytes = [...files.values()].reduce((sum, file) => sum + file.size, 0);
  const chosen = element("#chosen");
  chosen.textContent = files.size ? fill(chosen.dataset.text!, { count: files.size, size: megabytes(bytes) }) : "";
  button.disabled = clear.hidden = sending || files.size === 0;
  element("#sending").hidden = !sending;
}

function add(picked: Picked): void {
  if (sending) return;
  for (const [name, file] of picked) {
    // Two folders' files can share a name. The later one must not silently replace the earlier.
    let unused = name;
    for (let number = 2; files.has(unused) && !isSame(files.get(unused)!, file); number++) unused = `${number}/${name}`;
    files.set(unused, file);
  }
  show();
}

const isSame = (one: File, other: File) => one.size === other.size && one.lastModified === other.lastModified;

const listener: UploadListener = {
  progress(sent, total, resumed) {
    const label = element("#sent");
    element<HTMLProgressElement>("progress", form).value = total ? sent / total : 1;
    label.textContent = fill(label.dataset[resumed ? "resumed" : "text"]!, { sent: megabytes(sent), total: megabytes(total) });
  },
  connection(lost) {
    element("#offline").hidden = !lost;
  },
};

for (const input of form.querySelectorAll<HTMLInputElement>("[type=file]")) {
  input.onchange = () => {
    add(fromInput(input));
    input.value = "";
  };
}
clear.onclick = () => {
  files.clear();
  show();
};
window.addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});
drop.ondragover = (event) => {
  event.preventDefault();
  drop.classList.add("over");
};
drop.ondragleave = () => drop.classList.remove("over");
drop.ondrop = async (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  add(await fromDrop(event.dataTransfer!));
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const [problem, answers] = [element("#problem"), new FormData(form)];
  const choices = { kind: answers.get("kind") as string, site: Number(answers.get("site")) || null };
  [sending, problem.hidden] = [true, true];
  show();
  try {
    const id = await sendBatch(form.dataset.url!, choices, files, listener);
    sending = false;
    location.assign(form.dataset.next!.replace("/0/", `/${id}/`));
  } catch (error) {
    problem.textContent = (error as Error).message;
    [sending, problem.hidden] = [false, false];
    listener.connection(false);
    show();
  }
};
