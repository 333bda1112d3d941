// Follows a running training, and shows its result when it ends.

import { ask, explain, find } from "./dom.js";
import { onEachShowing, refresh } from "./refresh.js";

const PAUSE_MILLISECONDS = 700;

/** @param {Element} card */
async function follow(card) {
  const status = find(card, "[role=status]", HTMLElement);
  try {
    const { running, step, progress } = await (await ask("/api/training")).json();
    if (!running) return await refresh();
    status.textContent = step;
    find(card, "progress", HTMLProgressElement).value = progress;
  } catch (error) {
    status.textContent = explain(error);
  }
  if (card.isConnected) setTimeout(follow, PAUSE_MILLISECONDS, card);
}

onEachShowing(() => document.querySelectorAll("[data-training]").forEach(follow));
