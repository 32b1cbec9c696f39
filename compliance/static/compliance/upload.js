// The server keeps no file, so the preview is fetched into this page, where the file stays chosen.
const form = document.getElementById("upload");

form.addEventListener("change", () => document.getElementById("preview").replaceChildren());

form.addEventListener("submit", async (event) => {
  if (event.submitter?.name === "start") return;
  event.preventDefault();
  const reply = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
  const preview = reply && new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("preview");
  if (!preview) return form.submit(); // Signed out or refused: let the browser show the answer.
  document.getElementById("preview").replaceWith(preview);
  preview.scrollIntoView();
});
