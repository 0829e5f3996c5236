package tokenizer

import (
	"fmt"
	"slices"
)

// build fills the tables from a file whose pipeline has been read.
func (t *Tokenizer) build(f *file) error {
	m := &f.Model
	if err := t.buildVocabulary(&m.Vocab); err != nil {
		return fmt.Errorf("model.vocab: %w", err)
	}
	if err := t.buildMerges(&m.Merges.tokens); err != nil {
		return err
	}
	t.Unknown, t.FuseUnknown, t.ByteFallback = noToken, m.FuseUnknown, m.ByteFallback
	if m.Unknown != nil {
		if t.Unknown = t.vocabulary.find(t.tableKey(*m.Unknown)); t.Unknown == noToken {
			return fmt.Errorf("model: unk_token %.40q is not in the vocabulary", *m.Unknown)
		}
	}
	if err := t.numberAddedTokens(f.AddedTokens, len(m.Vocab.ids)); err != nil {
		return err
	}
	if err := t.check(t.vocabulary.size()); err != nil {
		return err
	}
	t.prepare()
	t.markWholeWords(m.IgnoreMerges)
	return nil
}

func (t *Tokenizer) buildVocabulary(list *vocabList) error {
	entries := make([]int32, slices.Max(list.ids)+1) // by id: the place in list, plus one
	for i, id := range list.ids {
		if other := entries[id]; other != 0 {
			return fmt.Errorf("%.40q and %.40q share id %d", list.tokens.at(int(other-1)), list.tokens.at(i), id)
		}
		entries[id] = int32(i + 1)
	}
	v := &t.vocabulary
	v.slots = make([]byte, slotsFor(len(list.ids))*vocabularySlot)
	v.ends = make([]byte, 4*(len(entries)+1))
	v.texts = make([]byte, 0, list.tokens.text.Len())
	for id, entry := range entries {
		if entry != 0 {
			token := list.tokens.at(int(entry - 1))
			text, literal := t.tableKey(token)
			if len(text) > maxTokenBytes {
				return fmt.Errorf("%.40q is longer than %d bytes", token, maxTokenBytes)
			}
			if !v.insert(text, literal, int32(id)) {
				return fmt.Errorf("%.40q collides with too many other tokens", token)
			}
			v.texts = append(v.texts, text...)
		}
		le.PutUint32(v.ends[4*id+4:], uint32(len(v.texts)))
	}
	return nil
}

func (t *Tokenizer) buildMerges(list *tokenList) error {
	count := len(list.ends) / 2
	t.merges.slots = make([]byte, slotsFor(count)*mergeSlot)
	for rank := range count {
		var ids [3]int32
		for i, token := range [3]string{list.at(2 * rank), list.at(2*rank + 1), list.join(2*rank, 2*rank+1)} {
			if ids[i] = t.vocabulary.find(t.tableKey(token)); ids[i] == noToken {
				return fmt.Errorf("model.merges[%d]: %.40q is not in the vocabulary", rank, token)
			}
		}
		if !t.merges.insert(ids[0], ids[1], ids[2], rank) {
			return fmt.Errorf("model.merges[%d] collides with too many other merges", rank)
		}
	}
	return nil
}

// numberAddedTokens gives ids as the reference does, which pays no heed to those in the file: the
// vocabulary's id, or else the next after the vocabulary. A repeated token takes its last options.
func (t *Tokenizer) numberAddedTokens(tokens []addedToken, vocabularyEntries int) error {
	next := int32(vocabularyEntries)
	places := make(map[string]int, len(tokens))
	for i, token := range tokens {
		if token.Content == "" { // to skip it would shift the ids of those after it
			return fmt.Errorf("added_tokens[%d] has no content", i)
		}
		if place, ok := places[token.Content]; ok {
			token.ID = t.Added[place].ID
			t.Added[place] = token
			continue
		}
		if token.ID = t.vocabulary.find(t.tableKey(token.Content)); token.ID == noToken {
			if vocabularyEntries != t.vocabulary.size() {
				return fmt.Errorf("added_tokens: %.40q cannot be numbered, because the ids of model.vocab have gaps", token.Content)
			}
			token.ID = next
			next++
		}
		places[token.Content] = len(t.Added)
		t.Added = append(t.Added, token)
	}
	return nil
}

// markWholeWords finds the tokens that a word of the same text merges to. Not all do, so without
// ignore_merges a word that is in the vocabulary cannot simply be taken from it.
func (t *Tokenizer) markWholeWords(ignoreMerges bool) {
	e := encoder{Tokenizer: t}
	texts := string(t.vocabulary.texts)
	for id := range int32(t.vocabulary.size()) {
		n := len(t.vocabulary.text(id))
		word := texts[:n]
		texts = texts[n:]
		if !ignoreMerges {
			e.ids = e.ids[:0]
			if e.appendWord(word); len(e.ids) != 1 || e.ids[0] != id {
				continue
			}
		}
		t.vocabulary.markWhole(word)
	}
}
