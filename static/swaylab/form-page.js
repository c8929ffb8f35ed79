// A page with an ordinary form, which keeps its draft as a live page's does.

import "./chip-total.js";
import { restoreDrafts, saveDraft } from "./drafts.js";
import "./slider-field.js";

addEventListener("input", ({ target }) => saveDraft(target.form));
restoreDrafts(document);
