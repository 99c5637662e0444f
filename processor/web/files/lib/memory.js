// What a person has chosen on each page, so that Back finds it again. It goes when they sign out.

/** @param {string} name */
const keyOf = (name) => `${location.hash} ${name}`;

/**
 * @param {string} name
 * @returns {{value: string}} kept for the page that is open now
 */
export function kept(name) {
  const key = keyOf(name);
  return {
    get value() {
      return sessionStorage.getItem(key) ?? "";
    },
    set value(value) {
      sessionStorage.setItem(key, value);
    },
  };
}

/**
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {string} name
 * @param {Control} control
 * @returns {Control}
 */
export function remembered(name, control) {
  const key = keyOf(name);
  control.value = sessionStorage.getItem(key) ?? control.value;
  for (const type of ["input", "change"]) {
    control.addEventListener(type, () => sessionStorage.setItem(key, control.value));
  }
  return control;
}
