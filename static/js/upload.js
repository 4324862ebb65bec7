import { RequestError, csrfToken, failureMessage } from "./api.js";

/** Send a form to the API and report the share that has left, which fetch cannot do. Resolves to the reply's JSON. */
export function upload(url, form, { method = "POST", onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onabort = () => reject(signal?.reason);
    request.onloadend = () => {
      const { status, response } = request;
      if (status >= 200 && status < 300) resolve(response);
      else reject(new RequestError(Object.values(response ?? {}).flat().join(" ") || failureMessage(status), status));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
