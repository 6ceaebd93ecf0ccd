// Builds the four files that the server embeds. --check compares them with dist/, and --watch serves them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, context } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");
const DEV_PORT = 8000;
const DEV_SERVER = process.env.CHAIN_REACTION_URL ?? "http://127.0.0.1:50051";

/** @param {string} path */
const readPackageFile = (path) => readFileSync(join(ROOT, "node_modules", path), "utf8").replaceAll("\r", "");

/** The Buf libraries ship no licence file: each source file opens with its notice. @param {string} path */
function openingComment(path) {
  return (readPackageFile(path).match(/^(\/\/.*\n)+/)?.[0] ?? "").replace(/^\/\/ ?/gm, "");
}

function licenceNotices() {
  const notices = {
    preact: readPackageFile("preact/LICENSE"),
    "@preact/signals and @preact/signals-core": readPackageFile("@preact/signals/LICENSE"),
    "@connectrpc/connect and @connectrpc/connect-web": openingComment("@connectrpc/connect/dist/esm/index.js"),
    "@bufbuild/protobuf": openingComment("@bufbuild/protobuf/dist/esm/index.js"),
    "@bufbuild/protobuf (varint)": openingComment("@bufbuild/protobuf/dist/esm/wire/varint.js"),
  };
  const sections = Object.entries(notices).map(([name, notice]) => {
    if (!notice.includes("Copyright")) throw new Error(`found no licence notice for ${name}`);
    return `== ${name} ==\n\n${notice.trim()}`;
  });
  return `/*! Bundled libraries:\n\n${sections.join("\n\n")}\n*/`;
}

/** @param {string} serverUrl @returns {import("esbuild").BuildOptions} */
const optionsFor = (serverUrl) => ({
  absWorkingDir: ROOT,
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/app.css", out: "app" },
    { in: "src/index.html", out: "index" },
    { in: "src/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  define: { SERVER_URL: JSON.stringify(serverUrl) },
  target: ["chrome123", "firefox124", "safari17.5"],
  bundle: true,
  format: "esm",
  outdir: DIST,
  write: false,
});

if (process.argv.includes("--watch")) {
  const builder = await context({ ...optionsFor(DEV_SERVER), sourcemap: true });
  await builder.serve({ host: "127.0.0.1", port: DEV_PORT });
  console.log(`http://127.0.0.1:${DEV_PORT} is rebuilt at each reload, and calls ${DEV_SERVER}`);
} else {
  const { outputFiles = [] } = await build({ ...optionsFor("."), minify: true, footer: { js: licenceNotices() } });
  mkdirSync(DIST, { recursive: true });
  for (const { path, contents } of outputFiles) {
    if (!process.argv.includes("--check")) {
      writeFileSync(path, contents);
    } else if (!readFileSync(path).equals(contents)) {
      console.error(`dist/${basename(path)} does not match its source: run "npm run build" in clients/web`);
      process.exitCode = 1;
    }
  }
}
