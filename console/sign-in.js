// Asks for an access key, when the server verifies signatures.

/** @import {Credentials} from "./sign.js" */
import { attempt, box, element, emptyState, field, form, input, submitButton } from "./dom.js";
import { Page } from "./page.js";
import { importCredentials } from "./sign.js";

/** @param {(credentials: Credentials) => void} signedIn */
export function signInView(signedIn) {
  if (!isSecureContext) {
    return emptyState(
      "Signing in needs HTTPS",
      "Browsers sign requests only on HTTPS or localhost. Start stator with --tls-cert and " +
        "--tls-key, or reach it through a tunnel.",
    );
  }
  const id = input({ required: true, autofocus: true });
  const secret = input({ required: true, type: "password" });
  const notice = box("");
  const signIn = async () => {
    const credentials = await importCredentials(id.value.trim(), secret.value.trim());
    await new Page(credentials).call("ListTables", { Limit: 1 });
    signedIn(credentials);
  };
  const promise = "The secret stays in this tab's memory. Only signatures are sent.";
  return form(
    () => attempt(notice, signIn),
    box(
      "card padded stack sign-in",
      element("h1", {}, "Sign in"),
      field("Access key ID", id),
      field("Secret access key", secret),
      notice,
      submitButton("Sign in"),
      element("p", { className: "muted" }, promise),
    ),
  );
}
