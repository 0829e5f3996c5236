package tokenizer

// An addedToken is an entry of added_tokens: a string that is cut out of the text before the
// pre-tokenizer sees it.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word,omitzero"`
	LStrip     bool   `json:"lstrip,omitzero"`
	RStrip     bool   `json:"rstrip,omitzero"`
	Normalized bool   `json:"normalized,omitzero"`
	Special    bool   `json:"special,omitzero"`
}

// A matcher is a trie of added tokens. Node 0 stands for no node.
type matcher struct {
	roots [256]int32
	nodes []trieNode
}

type trieNode struct {
	token          *addedToken
	child, sibling int32
	label          byte
}

// add keeps the first of the tokens that share a pattern, which must not be empty.
func (m *matcher) add(pattern string, token *addedToken) {
	if m.nodes == nil {
		m.nodes = make([]trieNode, 1)
	}
	at := m.roots[pattern[0]]
	if at == 0 {
		at = m.newNode(trieNode{})
		m.roots[pattern[0]] = at
	}
	for i := 1; i < len(pattern); i++ {
		child := m.child(at, pattern[i])
		if child == 0 {
			child = m.newNode(trieNode{label: pattern[i], sibling: m.nodes[at].child})
			m.nodes[at].child = child
		}
		at = child
	}
	if m.nodes[at].token == nil {
		m.nodes[at].token = token
	}
}

func (m *matcher) newNode(node trieNode) int32 {
	m.nodes = append(m.nodes, node)
	return int32(len(m.nodes) - 1)
}

func (m *matcher) child(parent int32, label byte) int32 {
	at := m.nodes[parent].child
	for at != 0 && m.nodes[at].label != label {
		at = m.nodes[at].sibling
	}
	return at
}

// next returns the leftmost match in text[from:], and of those the longest; or nil.
func (m *matcher) next(text string, from int) (token *addedToken, start, end int) {
	if m.nodes == nil {
		return nil, 0, 0
	}
	for start = from; start < len(text); start++ {
		for at, i := m.roots[text[start]], start+1; at != 0; at, i = m.child(at, text[i]), i+1 {
			if m.nodes[at].token != nil {
				token, end = m.nodes[at].token, i
			}
			if i == len(text) {
				break
			}
		}
		if token != nil {
			break
		}
	}
	return token, start, end
}

// split appends the added tokens of text, and calls between with what lies around them.
func (e *encoder) split(text string, m *matcher, between func(*encoder, string)) {
	done := 0     // text[:done] is encoded
	blankEnd := 0 // where the last rstrip stopped, so that no run of spaces is read twice
	for from := 0; ; {
		token, start, end := m.next(text, from)
		if token == nil {
			break
		}
		// As in the reference, the search resumes after the match itself, even if that is
		// discarded or grows to the right.
		from = end
		if token.SingleWord && touchesWord(text, start, end) {
			continue
		}
		if token.LStrip {
			start = done + trimmedLength(text[done:max(start, done)])
		}
		if token.RStrip {
			end = max(end, blankEnd)
			end += span(text[end:], stripped, stripped)
			blankEnd = end
		}
		if done < start {
			between(e, text[done:start])
		}
		if start < end {
			e.ids = append(e.ids, token.ID)
		}
		done = end
	}
	if done < len(text) {
		between(e, text[done:])
	}
}

func touchesWord(text string, start, end int) bool {
	before, _ := lastChar(text[:start])
	after, _ := firstChar(text[end:])
	return (before|after)&inWord != 0
}

// trimmedLength is the length of s without the white space that ends it.
func trimmedLength(s string) int {
	for {
		p, size := lastChar(s)
		if p&stripped == 0 {
			return len(s)
		}
		s = s[:len(s)-size]
	}
}
