import { csrfToken } from "../js/api.js";

const reference = document.getElementById("reference");
document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  plugins: [() => ({ components: { DeepLink: ({ text }) => text } })], // A link inside a button trips screen readers.
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // The default sends the description's address to swagger.io.
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
