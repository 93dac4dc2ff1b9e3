import { requestJson, setToken } from "../api.js";
import { renderCode, renderError, renderField } from "../components/widgets.js";
import { tags } from "../elements.js";
import { useSubmission } from "../hooks.js";

const { button, form, h1, img, input, main, p } = tags;

export function SignInPage() {
  const { submit, isPending, error } = useSubmission(async (event) => {
    const token = new FormData(event.target).get("token").trim();
    await requestJson("jobs", { token });
    setToken(token);
  });
  return main(
    { class: "sign-in", tabIndex: -1 },
    form(
      { class: "card", onSubmit: submit },
      img({ src: "icon.svg", alt: "" }),
      h1(null, "Sign in to Wakeline"),
      p(
        { class: "muted" },
        "Open the link that ",
        renderCode("./cdc console"),
        " printed, or paste the content of its token file.",
      ),
      renderField(
        "Access token",
        input({
          name: "token",
          type: "password",
          required: true,
          pattern: "[ -~]+",
          autocomplete: "current-password",
        }),
      ),
      renderError(error),
      button({ class: "button primary", "aria-busy": isPending }, "Sign in"),
    ),
  );
}
