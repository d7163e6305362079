package redact

import (
	"slices"
	"strings"
)

// A gram is four bytes in a row. The index holds the first five grams of each secret, so a search that looks at every
// fifth position of a text meets one of them. That works for secrets of at least eight bytes.
const (
	gramBytes    = 4
	stride       = 5
	indexedBytes = gramBytes + stride - 1
)

// spelling is one way in which a secret can be written, such as in Base64.
type spelling struct {
	text string
	kind kind
}

// gramOwner is a spelling that has a certain gram at this offset.
type gramOwner struct {
	spelling
	offset int
}

// index finds many spellings in one pass, so that more secrets do not make a large report slower to copy.
type index struct {
	all []spelling
	// short are the spellings that have too few grams, and are searched for one by one.
	short []spelling
	// mayHave says by a gram's hash whether it can be in owners. It saves most look-ups in that map.
	mayHave [1 << 16]bool
	owners  map[uint32][]gramOwner
	longest int
}

func newIndex(texts []string) *index {
	x := &index{owners: map[uint32][]gramOwner{}}
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		s := spelling{text, kindOf(text)}
		x.all = append(x.all, s)
		x.longest = max(x.longest, len(text))
		if len(text) < indexedBytes {
			x.short = append(x.short, s)
			continue
		}
		for offset := range stride {
			gram := gramOf(text[offset:])
			x.mayHave[hash(gram)] = true
			x.owners[gram] = append(x.owners[gram], gramOwner{s, offset})
		}
	}
	return x
}

func gramOf(text string) uint32 {
	_ = text[3] // One bounds check serves all four bytes.
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
}

func hash(gram uint32) uint16 { return uint16(gram * 0x9E3779B1 >> 16) }

// search returns every occurrence, in no order.
func (x *index) search(text string) (hits []hit) {
	for at := x.nextCandidate(text, 0); at >= 0; at = x.nextCandidate(text, at+stride) {
		for _, owner := range x.owners[gramOf(text[at:])] {
			if start := at - owner.offset; start >= 0 && strings.HasPrefix(text[start:], owner.text) {
				hits = append(hits, hit{start, start + len(owner.text), owner.kind})
			}
		}
	}
	for _, s := range x.short {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], s.text)
			if i < 0 {
				break
			}
			from += i
			hits = append(hits, hit{from, from + len(s.text), s.kind})
		}
	}
	return hits
}

func (x *index) nextCandidate(text string, from int) int {
	for at := from; at+gramBytes <= len(text); at += stride {
		if x.mayHave[hash(gramOf(text[at:at+gramBytes]))] {
			return at
		}
	}
	return -1
}

// mayEndWithin reports whether a text could have been cut off in the middle of a secret.
func (x *index) mayEndWithin(text string) bool {
	return slices.ContainsFunc(x.all, func(s spelling) bool {
		tail := text[max(0, len(text)-len(s.text)):]
		return len(s.text) > gramBytes && strings.Contains(tail, s.text[:gramBytes])
	})
}
