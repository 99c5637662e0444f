// Shows one page, and keeps it up to date or says that it is not.
import { isCentreSilent, isUnattended, Refusal } from "./api.js";
import { byId } from "./dom.js";
import { kept } from "./memory.js";
import { beginStanding, clinicWarnings, showStanding } from "./standing.js";
import { rowInUse, steadily } from "./steady.js";

const REFRESH_MS = 10000;
const LATE_MS = 5000;

export class OpenPage {
  /**
   * @param {(place: import("./types.js").Place) => import("./types.js").Page} make
   * @param {Omit<import("./types.js").Place, "reload">} place
   * @param {(refusal: Refusal) => void} signedOut
   */
  constructor(make, place, signedOut) {
    this.tenant = place.tenant;
    this.subject = place.subject;
    this.signedOut = signedOut;
    this.page = make({ ...place, reload: () => this.load(true) });
    this.scroll = kept("scroll");
    this.loads = 0;
    this.askedAt = 0;
    this.isLoading = false;
    this.wantsAfresh = true;
    /** @type {Parameters<typeof showStanding>[0]} */
    this.state = { loadedAt: 0, isLate: false, failure: null, warnings: [] };

    document.title = this.page.title;
    byId("title").textContent = this.page.title;
    byId("title").focus({ preventScroll: true });
    byId("content").replaceChildren(
      ...this.page.parts.flatMap((part) => (part ? ["node" in part ? part.node : part] : [])),
    );
    beginStanding(() => this.load(true));
    this.timer = setInterval(() => this.tick(), 500);
    this.load(true);
  }

  close() {
    if (this.state.loadedAt) this.scroll.value = String(scrollY);
    clearInterval(this.timer);
    this.loads += 1;
  }

  tick() {
    const waited = Date.now() - this.askedAt;
    const isDue = waited >= REFRESH_MS && (!this.page.still || this.state.failure);
    if (!this.isLoading && isDue && !document.hidden) this.load(false);
    // A tab that was hidden, or a laptop that slept, has old rows however quick the next answer is.
    const isOld = Date.now() - this.state.loadedAt > 3 * REFRESH_MS && this.state.loadedAt > 0;
    this.state.isLate = isCentreSilent(LATE_MS) || (this.isLoading && isOld && !this.page.still);
    showStanding(this.state);
  }

  /** @param {boolean} afresh */
  async load(afresh) {
    const load = ++this.loads;
    this.wantsAfresh ||= afresh;
    this.askedAt = Date.now();
    this.isLoading = true;
    const parts = this.page.parts.flatMap((part) => (part && "node" in part ? [part] : []));
    try {
      const [warnings, shows] = await Promise.all([
        this.tenant ? clinicWarnings(this.tenant) : [],
        Promise.all(parts.map((part) => part.load())),
      ]);
      if (load !== this.loads) return;
      this.show(shows);
      this.state = { loadedAt: Date.now(), isLate: false, failure: null, warnings };
    } catch (failure) {
      if (load !== this.loads) return;
      if (failure instanceof Refusal && failure.status === 401) return this.signedOut(failure);
      this.state.failure = failure;
    }
    this.isLoading = false;
    showStanding(this.state);
  }

  /** Where the person left this page, or else the list that its address names. */
  findPlace() {
    scrollTo(0, Number(this.scroll.value));
    if (!this.scroll.value) document.getElementById(this.subject)?.scrollIntoView();
  }

  /** @param {((afresh: boolean) => void)[]} shows */
  show(shows) {
    if (this.wantsAfresh) {
      shows.forEach((show) => show(true));
      if (!this.state.loadedAt) this.findPlace();
    } else {
      // A screen that nobody is at puts its rows in order again.
      const isFree = isUnattended() && !rowInUse() && !document.querySelector("dialog");
      steadily(() => shows.forEach((show) => show(isFree)));
    }
    this.wantsAfresh = false;
  }
}
