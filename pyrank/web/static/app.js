// Progressive enhancements. Every screen also works without this script.

const POLL_INTERVAL_MS = 200;
const RETRY_INTERVAL_MS = 2000;
const DEBOUNCE_MS = 150;

let isFormSubmitted = false;
document.addEventListener("submit", () => (isFormSubmitted = true));

/** Submits a file as soon as it is chosen, dropped or pasted, unless it exceeds the size limit. */
function enableFileUpload(form) {
  const input = form.elements.file;
  const errorElement = document.getElementById("upload-error");

  function validateSize(event, byteCount) {
    errorElement.hidden = byteCount <= Number(form.dataset.maxBytes);
    if (!errorElement.hidden) {
      errorElement.textContent = form.dataset.sizeMessage;
      event.preventDefault();
    }
  }

  function submitFiles(event, files) {
    event.preventDefault();
    form.classList.remove("dragging");
    if (files.length > 1) {
      errorElement.textContent = "Choose one file at a time.";
      errorElement.hidden = false;
      return;
    }
    input.files = files;
    form.requestSubmit();
  }

  const textForm = document.getElementById("text-form");
  textForm.addEventListener("submit", (event) => {
    validateSize(event, new Blob([textForm.elements.text.value]).size);
  });
  form.addEventListener("submit", (event) => validateSize(event, input.files[0].size));
  input.addEventListener("change", () => form.requestSubmit());
  document.addEventListener("dragover", (event) => {
    if (event.dataTransfer.types.includes("Files")) {
      event.preventDefault();
      form.classList.add("dragging");
    }
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (event.dataTransfer.files.length) submitFiles(event, event.dataTransfer.files);
  });
  document.addEventListener("paste", (event) => {
    // A spreadsheet copies its cells both as text and as an image file.
    const { files } = event.clipboardData;
    const text = event.clipboardData.getData("text/plain");
    if (files.length && !files[0].type.startsWith("image/")) {
      submitFiles(event, files);
    } else if (text && event.target !== textForm.elements.text) {
      event.preventDefault();
      textForm.elements.text.value = text;
      textForm.elements.text.focus();
    }
  });
}

/** Updates the progress bar, and reloads the page when the fit has ended. */
async function pollFitStatus(progressBar) {
  const textElement = document.getElementById("progress-text");
  let intervalMs = POLL_INTERVAL_MS;
  try {
    const response = await fetch(progressBar.dataset.statusUrl);
    const progress = response.ok ? await response.json() : {};
    // A reload would abort the navigation that the cancel button has started.
    if (isFormSubmitted) return;
    if (!["queued", "running"].includes(progress.status)) {
      location.reload();
      return;
    }
    progressBar.value = progress.fraction;
    textElement.textContent = progress.text;
  } catch {
    textElement.textContent = "The server does not respond.";
    intervalMs = RETRY_INTERVAL_MS;
  }
  setTimeout(pollFitStatus, intervalMs, progressBar);
}

/** Replaces the decision when a control changes, and keeps the focus in the form. */
function enableLiveDecision(form) {
  const statusElement = document.getElementById("decision-status");
  let timeoutId;
  let abortController;

  async function updateDecision() {
    abortController?.abort();
    abortController = new AbortController();
    const url = `${form.action}?${new URLSearchParams(new FormData(form))}`;
    try {
      const response = await fetch(url, { signal: abortController.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const decision = page.getElementById("decision");
      if (decision) {
        document.getElementById("decision").replaceWith(decision);
        history.replaceState(null, "", url);
      }
      statusElement.textContent = page.querySelector(".error")?.textContent ?? "";
    } catch (error) {
      if (error.name !== "AbortError") statusElement.textContent = "The server does not respond.";
    }
  }

  form.addEventListener("input", () => {
    clearTimeout(timeoutId);
    timeoutId = setTimeout(updateDecision, DEBOUNCE_MS);
  });
}

const initializersById = {
  "file-form": enableFileUpload,
  progress: pollFitStatus,
  "decision-form": enableLiveDecision,
};
for (const [id, initialize] of Object.entries(initializersById)) {
  const element = document.getElementById(id);
  if (element) initialize(element);
}
