package outside

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// An input is a job at one edge of what users bring.
type input struct {
	name      string
	texts     func() []string
	questions string
	controls  map[string]any // keys of a request; as flags, they have hyphens
}

const oneQuestion = `{"refund": {"type": "noul", "instructions": "Is a refund asked for?"}}`

var (
	english = strings.Fields("the parcel came late and my card was charged twice so please refund order 4417 or call me back today")
	cjk     = strings.Split("荷物 が 届き ませ ん 。 请 尽快 退款 ， 订单 已经 取消 배송 이 늦어요", " ")
	emoji   = strings.Fields("📦 😡 💳 🙏🏽 👩‍💻 🇧🇷 ❤️ 🔥")
)

var inputs = []input{
	{"one-token", texts(1, 1, "", []string{"a"}), oneQuestion, nil},
	{"8192-tokens", texts(1, 50_000, " ", english), oneQuestion, map[string]any{"max_len": 8192}},
	{"32-fields", texts(1, 100, " ", english), numbered("{%s}", `"f%[1]d": {"type": "noul", "instructions": "Is rule %[1]d met?"}`, 32), nil},
	{"2-options", texts(1, 100, " ", english), desks(2), nil},
	{"255-options", texts(1, 100, " ", english), desks(255), map[string]any{"max_len": 4096, "head_max_len": 3072}},
	{"255-in-rounds", texts(1, 100, " ", english), desks(255), map[string]any{"tournament": true}},
	{"cjk", texts(1, 1000, "", cjk), oneQuestion, nil},
	{"emoji", texts(1, 1000, "", emoji), oneQuestion, nil},
	{"500kB-cut", texts(1, 500_000, " ", english), oneQuestion, nil},
	{"5MB-cut", texts(1, 5_000_000, " ", english), oneQuestion, nil},
	{"50kB-in-windows", texts(1, 50_000, " ", english), oneQuestion, map[string]any{"long": true}},
	{"500kB-in-windows", texts(1, 500_000, " ", english), oneQuestion, map[string]any{"long": true}},
	{"100k-rows", texts(100_000, 30, " ", english), oneQuestion, nil},
	{"1M-rows", texts(1_000_000, 30, " ", english), oneQuestion, nil},
}

// texts draws count texts of at least size bytes.
func texts(count, size int, separator string, words []string) func() []string {
	return func() []string {
		random, all := rand.New(rand.NewPCG(1, 2)), make([]string, count)
		for i := range all {
			var text strings.Builder
			for text.Len() < size {
				text.WriteString(words[random.IntN(len(words))] + separator)
			}
			all[i] = strings.TrimSpace(text.String())
		}
		return all
	}
}

func desks(count int) string {
	return numbered(`{"desk": {"type": "choice", "instructions": "Which desk?", "criteria": [%s]}}`, `"desk %d"`, count)
}

func numbered(list, item string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(item, i)
	}
	return fmt.Sprintf(list, strings.Join(items, ", "))
}
