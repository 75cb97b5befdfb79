// Everything from the server reaches the document through textContent, never as markup.
import { RateChart } from "./chart.js";

const REFRESH_MS = 1000;
const TIMEOUT_MS = 30_000;
const FIRST_FAILURES = 5;
const MOST_FAILURES = 1000;
const NOTES = { pending: "no worker is alive", stopped: "start a worker to go on" };

const $ = (selector, root = document) => root.querySelector(selector);
const clone = (id) => document.importNode($(`template#${id}`).content.firstElementChild, true);
const cards = new Map();
let timer;
let latestRefresh = 0;

function fill(root, texts) {
  for (const [name, value] of Object.entries(texts)) {
    const element = $(`[data-text="${name}"]`, root);
    const text = typeof value === "number" ? value.toLocaleString("en", { maximumFractionDigits: 1 }) : value;
    if (element.textContent !== text) element.textContent = text; // Or a selection would be lost.
  }
  return root;
}

function report(element, message = "") {
  element.textContent = message;
  element.hidden = !message;
}

function bytes(count) {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${Number((count / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

function duration(seconds) {
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

async function api(path, body) {
  const response = await fetch(`api/jobs${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(new Error("The service does not answer.")));
  const answer = await response.json().catch(() => ({ error: `The service answered ${response.status}.` }));
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

class JobCard {
  root = clone("job");
  #chart = new RateChart($("svg", this.root));
  #failuresWanted = FIRST_FAILURES;
  #failuresShown = "";

  constructor(name) {
    this.path = `/${encodeURIComponent(name)}`;
    this.root.setAttribute("aria-label", name);
    this.#act($(".pause", this.root), () => api(`${this.path}/${this.paused ? "resume" : "pause"}`, {}));
    this.#act($(".retry-all", this.root), () => api(`${this.path}/retry`, {}));
    this.#act($(".more", this.root), () => {
      this.#failuresWanted = Math.min(this.#failuresWanted * 5, MOST_FAILURES);
    });
  }

  async update(status) {
    const { job, state, total, done, failed, in_progress, delayed, waiting, rate } = status;
    const percent = Math.floor((100 * (done + failed)) / Math.max(total, 1));
    this.paused = state === "paused";
    this.root.dataset.state = state;
    fill(this.root, {
      job, state, done, failed, in_progress, delayed, waiting, rate,
      note: [status.batch && `batch ${status.batch}`, NOTES[state]].filter(Boolean).join(" · "),
      action: this.paused ? "Resume" : "Pause",
      percent: `${percent}%`,
      ended: `${(done + failed).toLocaleString("en")} of ${total.toLocaleString("en")}`,
      left: status.seconds_left ? `about ${duration(status.seconds_left)} left` : "",
      ...this.#chart.add(rate),
    });
    $(".pause", this.root).hidden = state.startsWith("stop");
    $(".bar", this.root).setAttribute("aria-valuenow", percent);
    for (const part of $(".bar", this.root).children) {
      part.style.width = `${(100 * status[part.className]) / Math.max(total, 1)}%`;
    }
    this.#showWorkers(status.worker_info);
    await this.#showFailures(status.kept_failures);
  }

  #showWorkers(workers) {
    if (workers.length) $(".activity", this.root).hidden = false; // The chart outlives its workers.
    const rows = workers
      .toSorted((a, b) => a.host.localeCompare(b.host) || a.pid - b.pid)
      .map(({ host, pid, threads, rate }) => fill(clone("worker"), { host, pid: `${pid}`, threads, rate }));
    $(".workers tbody", this.root).replaceChildren(...rows);
  }

  async #showFailures(kept) {
    const { failures } = kept ? await api(`${this.path}/failures?limit=${this.#failuresWanted}`) : { failures: [] };
    $(".failures", this.root).hidden = !failures.length;
    $(".more", this.root).hidden = kept <= this.#failuresWanted || failures.length === MOST_FAILURES;
    fill(this.root, { kept: `${kept.toLocaleString("en")} on the failed list` });
    const ids = failures.map((failure) => failure.id).join();
    if (ids === this.#failuresShown) return; // A row must not be replaced under the pointer.
    this.#failuresShown = ids;
    $(".failures tbody", this.root).replaceChildren(...failures.map((failure) => this.#failureRow(failure)));
  }

  #failureRow({ id, url, cause, error, time }) {
    const when = new Date(time * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "medium" });
    const row = fill(clone("failure"), { url, cause, error: error === cause ? "" : error, time: when });
    this.#act($("button", row), () => api(`${this.path}/retry`, { ids: [id] }));
    return row;
  }

  #act(button, action) {
    button.addEventListener("click", async () => {
      button.disabled = true;
      try {
        await action();
        report($(".problem", this.root));
      } catch (error) {
        report($(".problem", this.root), error.message);
      }
      await refresh();
      button.disabled = false;
    });
  }
}

function showStore({ place, used_bytes: used, limit_bytes: limit }) {
  const memory = used === null ? "" : bytes(used) + (limit ? ` of ${bytes(limit)}` : "");
  fill($("#store"), { place, memory }).hidden = false;
  Object.assign($("meter"), { hidden: !limit, value: limit ? used / limit : 0 });
}

async function showJobs(jobs) {
  const names = jobs.map((status) => status.job);
  if (names.join("/") !== [...cards.keys()].join("/")) {
    const kept = names.map((name) => [name, cards.get(name) ?? new JobCard(name)]);
    cards.clear();
    for (const [name, card] of kept) cards.set(name, card);
    $("#jobs").replaceChildren(...kept.map(([, card]) => card.root));
  }
  $("#no-jobs").hidden = jobs.length > 0;
  await Promise.all(jobs.map((status) => cards.get(status.job).update(status)));
}

async function refresh() {
  const turn = ++latestRefresh;
  clearTimeout(timer);
  let problem = "";
  try {
    if (sessionStorage.getItem("token")) {
      const { store, jobs } = await api("");
      if (turn !== latestRefresh) return;
      showStore(store);
      await showJobs(jobs);
    }
  } catch (error) {
    if (turn !== latestRefresh) return;
    if (error.status === 401) sessionStorage.removeItem("token");
    problem = error.status === 401 ? "That token is not the service's." : error.message;
  }
  const signedIn = Boolean(sessionStorage.getItem("token"));
  $("#sign-in").hidden = signedIn;
  $("#jobs").hidden = !signedIn;
  $("#jobs").classList.toggle("stale", Boolean(problem));
  report($("#problem"), problem);
  if (signedIn && turn === latestRefresh) timer = setTimeout(refresh, REFRESH_MS);
}

// A link's token is in its fragment, which is never sent, and is then taken out of the address bar.
function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  }
  refresh();
}

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("#token").value.trim());
  event.target.reset();
  refresh();
});
addEventListener("hashchange", start);
start();
