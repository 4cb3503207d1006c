// The upload form sends a file as soon as it is chosen or dropped anywhere on the page.

const form = document.querySelector("[data-upload]");

if (form) {
  const input = form.querySelector("[type=file]");
  const zone = form.querySelector(".dropzone");
  const [words, progress] = form.querySelector(".upload-progress").children;
  let name;

  const send = () => {
    const [file] = input.files;
    if (!file) return;
    const most = Number(input.dataset.mostBytes);
    const tooLarge = `This file is over the limit of ${(most / 1e6).toLocaleString("en")} MB.`;
    input.setCustomValidity(file.size > most ? tooLarge : "");
    name = file.name;
    words.textContent = `Sending ${name}…`;
    progress.value = 0;
    form.requestSubmit();
  };

  input.addEventListener("change", send);
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("dragging");
    input.files = event.dataTransfer.files;
    send();
  });

  form.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
    xhr.upload.addEventListener("progress", ({ loaded, total }) => {
      progress.value = loaded / total;
      words.textContent = `Sending ${name}… ${Math.floor(100 * progress.value)}%`;
    });
    xhr.upload.addEventListener("load", () => {
      progress.removeAttribute("value");
      words.textContent = `Reading ${name}…`;
    });
  });
  // Or choosing the same file again, once it is mended, would not count as a change.
  form.addEventListener("htmx:afterRequest", () => (input.value = ""));
}
