package sqlfront

import (
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Keyword is one of PostgreSQL's. The words of our own clauses are not reserved in any way.
type Keyword struct {
	Word string
	Kind pg.KeywordKind
	// IsBareLabel says that it can name an output column without AS.
	IsBareLabel bool
}

// OwnWords is the words of our own statements and clauses that are not keywords of PostgreSQL's.
var OwnWords = strings.Fields(`
	advance ago asof backup beginning changes dump early emit every fill gap generator lookup pause progress queries resample resume
	since sink size slack slide source stream streams superbox timeout tumble wsort xsection`)

var wordsThatNeedAs = wordSet(`
	array as char character create day except fetch filter for from grant group having hour
	intersect into isnull limit minute month notnull offset on order over overlaps precision
	returning second to union varying where window with within without year`)

// Keywords lists them in order.
var Keywords = sync.OnceValue(func() (list []Keyword) {
	for token := range pg.Token_value {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		if scanned, err := pg.Scan(word); err == nil && scanned.Tokens[0].KeywordKind != pg.KeywordKind_NO_KEYWORD {
			list = append(list, Keyword{word, scanned.Tokens[0].KeywordKind, !wordsThatNeedAs[word]})
		}
	}
	slices.SortFunc(list, func(a, b Keyword) int { return strings.Compare(a.Word, b.Word) })
	return slices.Compact(list)
})
