// The files on their way to the server: one at a time, each with its own row.
import { isSignedOut, upload } from "../js/api.js";
import { button, element } from "../js/dom.js";

let queue = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent && !isSignedOut && event.preventDefault());

const sizeOf = (files) => files.reduce((bytes, file) => bytes + file.size, 0);

/** Queue the files of one import. Resolves once they have been sent, refused or cancelled. */
export function enqueue(files, timeZone, { maxBytes, tooLarge }) {
  const row = uploadRow(files.length > 1 ? gettext("Account archive") : files[0].name);
  if (sizeOf(files) > Number(maxBytes)) return Promise.resolve(row.fail(tooLarge));
  unsent += 1;
  queue = queue.then(() => send(files, timeZone, row)).finally(() => (unsent -= 1));
  return queue;
}

async function send(files, timeZone, row) {
  const { leftBytes, noRoom } = document.getElementById("quota").dataset;
  if (sizeOf(files) > Number(leftBytes)) return row.fail(noRoom);
  const form = new FormData();
  form.append("time_zone", timeZone);
  for (const file of files) form.append("file", file);
  try {
    await upload("/api/v1/imports/", form, { onProgress: row.show, signal: row.signal });
    row.remove();
  } catch (error) {
    row.fail(error.message);
  }
}

function uploadRow(name) {
  const controller = new AbortController();
  const progress = element("progress", { value: 0, ariaLabel: name });
  const status = element("p", { className: "small muted" }, gettext("Waiting to upload"));
  const close = button(gettext("Cancel"), () => (controller.abort(), item.remove()), "button small quiet");
  const title = element("strong", { className: "strong-name" }, name);
  const item = element("li", {}, element("div", { className: "grow stack tight" }, title, progress, status), close);
  document.getElementById("uploads").append(item);
  return {
    signal: controller.signal,
    remove: () => item.remove(),
    show(share) {
      progress.value = share;
      status.textContent = interpolate(gettext("Uploading, %s%"), [Math.floor(share * 100)]);
      close.disabled = share === 1; // The server has it all, so it is now the import that can be cancelled.
    },
    fail(message) {
      progress.remove();
      Object.assign(status, { className: "notice small tone-error", role: "alert", textContent: message });
      Object.assign(close, { textContent: gettext("Dismiss"), disabled: false });
    },
  };
}
