// Bundles each file of src/pages into static/bundle, with a sprite of the icons that the templates name.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const outdir = "static/bundle";

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

function iconSprite() {
  const templates = filesUnder("templates").map((file) => readFileSync(file, "utf8"));
  const names = new Set([...templates.join("").matchAll(/\bicon[ =]["']([a-z0-9-]+)["']/g)].map(([, name]) => name));
  const symbols = [...names].map((name) => {
    const svg = readFileSync(`node_modules/@tabler/icons/icons/outline/${name}.svg`, "utf8");
    const paths = svg.slice(svg.indexOf(">") + 1, svg.lastIndexOf("</svg>"));
    return `<symbol id="${name}" viewBox="0 0 24 24">${paths}</symbol>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg">${symbols.join("")}</svg>`;
}

const { outputFiles } = await build({
  entryPoints: filesUnder("src/pages"),
  outdir,
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "linked",
  loader: { ".woff2": "file" },
  write: false,
});

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
for (const { path, contents } of [...outputFiles, { path: `${outdir}/icons.svg`, contents: iconSprite() }]) {
  writeFileSync(path, contents);
  writeFileSync(`${path}.gz`, gzipSync(contents));
}
