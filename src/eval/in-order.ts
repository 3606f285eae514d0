/** Enough texts under way to fill the encoder's batches. */
const AT_ONCE = 32;

/** Maps items a group at a time, and yields the results in order. */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<[Item, Result]> {
  for (let at = 0; at < items.length; at += AT_ONCE) {
    const group = items.slice(at, at + AT_ONCE);
    const results = await Promise.all(group.map(work));
    for (const [index, item] of group.entries()) yield [item, results[index]];
  }
}
