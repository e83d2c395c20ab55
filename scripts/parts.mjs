// The parts of the site that its first screen does without, the most needed first.
import { bundleEmbeds, minifyBindings } from "./bundle.mjs";
import { compile } from "./compile.mjs";
import { addManual } from "./manual.mjs";
import { addPictures } from "./pictures.mjs";

/** Each adds its files to a folder. */
export const PARTS = {
  async worker(outdir) {
    await compile("cpol-worker", outdir);
    await minifyBindings("cpol-worker", outdir);
  },
  tokenizer: (outdir) => compile("cpol-tokens", outdir),
  async embeds(outdir) {
    await compile("cpol-element", outdir);
    await compile("cpol-requests", outdir);
    await bundleEmbeds(outdir);
  },
  pictures: addPictures,
  manual: addManual,
};
