// Files as users choose or drop them, each under its path inside the chosen folder.

export type Picked = Map<string, File>;

export function fromInput(input: HTMLInputElement): Picked {
  return new Map([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

export async function fromDrop(transfer: DataTransfer): Promise<Picked> {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  return new Map((await Promise.all(entries.map(filesOf))).flat());
}

async function filesOf(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A folder is listed in portions, and ends with an empty one.
  for (;;) {
    const portion = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (!portion.length) return (await Promise.all(children.map(filesOf))).flat();
    children.push(...portion);
  }
}
