import { RequestError, csrfToken, failureMessage } from "../js/api.js";

/** Send a form to the API and report the share that has left, which fetch cannot do. Resolves to the reply's JSON. */
export function upload(method, url, form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const { status, response } = request;
      if (status >= 200 && status < 300) resolve(response);
      else reject(new RequestError(Object.values(response ?? {}).flat().join(" ") || failureMessage(status), status));
    };
    request.send(form);
  });
}
