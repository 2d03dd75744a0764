package verdicts

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/threshold"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	costLabels = words.NewSet("cost, total cost, cost usd")
	dollars    = regexp.MustCompile(`(?i)^[~≈ ]*(?:(?:us)?\$|usd)? ?((?:\d{1,3}(?:[,. ]\d{3}){1,2}|\d{1,9})(?:[.,]\d{1,30})?) ?(?:usd|\$)?(?:$|[ ,;(]|\.$)`)
)

// readCost reads a field such as "Cost: $0.42", in millionths of a dollar.
func readCost(lines []*line) int64 {
	_, value := field(lines, costLabels)
	if value == "" {
		return 0
	}
	m := dollars.FindStringSubmatch(value)
	if m == nil || len(m[0]) < len(value) && !strings.Contains(m[0], "$") && !strings.Contains(strings.ToLower(m[0]), "usd") {
		return 0
	}
	cost := threshold.Number(m[1])
	if cost == nil {
		return 0
	}
	return new(big.Int).Quo(new(big.Int).Mul(cost.Num(), big.NewInt(1e6)), cost.Denom()).Int64()
}
