// Numbers as the server writes them.

/** Three significant digits, or a whole number where it has more. */
export function rounded(value) {
  const digits = Math.abs(value) >= 99.95 ? { maximumFractionDigits: 0 } : significant(3);
  return value.toLocaleString("en", digits).replace("-", "−");
}

/** No model is certain, so a probability is never shown as 0% or 100%. */
export function percent(share) {
  return share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

function significant(digits) {
  return { minimumSignificantDigits: digits, maximumSignificantDigits: digits };
}
