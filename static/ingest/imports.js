import { api } from "../js/api.js";
import { on } from "../js/dom.js";
import { enqueue } from "./uploads.js";

const POLL_MS = 1000;
const ARCHIVE_MANIFEST = "sojourn.json";

const picker = document.getElementById("files");
const refresh = () => htmx.trigger(document.body, "imports-changed");
const act = (item, action) => api("POST", `${item.dataset.import}${action}/`).finally(refresh);

function add(files) {
  const timeZone = document.getElementById("time-zone").value;
  const isArchive = files.some((file) => file.name === ARCHIVE_MANIFEST); // One that the browser has unpacked.
  for (const some of isArchive ? [files] : files.map((file) => [file])) enqueue(some, timeZone, picker.dataset).then(refresh);
}

/** The files in what was dropped, including those inside folders. */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (let children; (children = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    for (const child of children) if (!child.name.startsWith(".")) files.push(...(await filesIn(child)));
  }
  return files;
}

// The whole page takes drops: a near miss would otherwise make the browser open the file.
function acceptDrops() {
  const highlight = (isTarget) => document.getElementById("drop-zone").classList.toggle("is-target", isTarget);
  addEventListener("dragover", (event) => (event.preventDefault(), highlight(true)));
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => {
    event.preventDefault();
    highlight(false);
    const loose = [];
    for (const item of event.dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) filesIn(entry).then(add);
      else if (item.kind === "file") loose.push(item.getAsFile());
    }
    add(loose);
  });
}

if (picker) {
  picker.addEventListener("change", () => (add([...picker.files]), (picker.value = "")));
  acceptDrops();
}

setInterval(() => document.hidden || (document.querySelector("[data-is-active]") && refresh()), POLL_MS);

on("click", "[data-import] [data-action]", (button) => {
  const item = button.closest("[data-import]");
  if (button.dataset.action === "remove") return api("DELETE", item.dataset.import).finally(refresh);
  if (button.dataset.action !== "undo") return act(item, button.dataset.action);
  const dialog = document.getElementById("undo");
  document.getElementById("undo-name").textContent = item.dataset.name;
  dialog.onsubmit = (event) => (event.preventDefault(), dialog.close(), act(item, "undo"));
  dialog.showModal();
});
