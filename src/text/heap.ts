/** A priority queue of numbers, smallest first. Two small keys fit in one number, with no object for each entry. */
export class MinHeap {
  readonly #items: number[] = [];

  push(item: number): void {
    const items = this.#items;
    let at = items.length;
    for (let parent; at > 0 && items[(parent = (at - 1) >> 1)] > item; at = parent) items[at] = items[parent];
    items[at] = item;
  }

  pop(): number | undefined {
    const items = this.#items;
    const last = items.pop();
    if (last === undefined || items.length === 0) return last;
    const smallest = items[0];
    let at = 0;
    for (let child; (child = 2 * at + 1) < items.length; at = child) {
      if (child + 1 < items.length && items[child + 1] < items[child]) child++;
      if (items[child] >= last) break;
      items[at] = items[child];
    }
    items[at] = last;
    return smallest;
  }
}
