import type { Completion, CompletionSource } from '@codemirror/autocomplete';
import { useCatalog, useLanguage } from '../api/catalog';
import type { Column } from '../api/types';

/** A name as it has to be typed. Which words need quotes is the server's knowledge. */
export function typedName(name: string): string {
  const plain = /^[a-z_][a-z0-9_]*$/.test(name) && !useLanguage.getState().reserved.includes(name);
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

/** A column that an expression can use, with the alias of its side if it is in a join. */
export interface Offer extends Column {
  qualifier?: string;
}

export const typedOffer = ({ qualifier, name }: Offer) => (qualifier ? `${typedName(qualifier)}.` : '') + typedName(name);

function offerCompletion(offer: Offer): Completion {
  return { label: offer.name, apply: typedName(offer.name), detail: offer.type, type: 'property', boost: 3 };
}

/** Every relation, and the columns of those whose names occur in the text. */
function catalogCompletions(text: string): Completion[] {
  const { relations, superboxes } = useCatalog.getState();
  const words = new Set(text.toLowerCase().split(/[^\p{L}\p{N}_]+/u));
  const mentioned = relations.filter(({ name }) => words.has(name) || text.includes(`"${name}"`));
  return [
    ...relations.map(({ name, kind }) => ({ label: name, apply: typedName(name), detail: kind, type: 'class', boost: 2 })),
    ...superboxes.map(({ name }) => ({ label: name, apply: typedName(name), detail: 'superbox', type: 'class' })),
    ...mentioned.flatMap((relation) => relation.columns.map(offerCompletion)),
  ];
}

function languageCompletions(): Completion[] {
  const { keywords, types, functions, aggregates } = useLanguage.getState();
  return [
    ...keywords.map((word) => ({ label: word.toUpperCase(), type: 'keyword' })),
    ...types.map((label) => ({ label, type: 'type', detail: 'type', boost: -2 })),
    ...functions.map((label) => ({ label, type: 'function', detail: 'function', boost: -1 })),
    ...aggregates.map((label) => ({ label, type: 'function', detail: 'aggregate', boost: 1 })),
    ...useCatalog.getState().functions.map(({ name, result }) => ({ label: name, type: 'function', detail: result })),
  ];
}

/** Completes words of the language, and the columns on offer or, if that is undefined, the catalog's names. */
export function completeSql(offers: () => Offer[] | undefined): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*$/u);
    const from = word?.from ?? context.pos;
    const qualified = context.state.sliceDoc(from - 1, from) === '.';
    if (!word && !context.explicit && !context.matchBefore(/[\p{L}_"]\.$/u)) return null;
    const names = offers()?.map(offerCompletion) ?? catalogCompletions(context.state.doc.toString());
    return { from, options: qualified ? names : [...names, ...languageCompletions()], validFor: /^[\p{L}\p{N}_]*$/u };
  };
}
