package action

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/testenv"
)

// BenchmarkPeakMemory reports the most resident memory that the real binary takes to answer a verdict, on
// pull requests that already hold some 2 KB comments.
func BenchmarkPeakMemory(b *testing.B) {
	// A child of this process would start with this process's peak, so GNU time does the measuring.
	gnuTime := testenv.Program(b, "time")
	binary := buildBinary(b)
	report := filepath.Join(b.TempDir(), "peak")
	for _, comments := range []int{10, 100, 1000} {
		b.Run(fmt.Sprintf("comments=%d", comments), func(b *testing.B) {
			peak := 0
			for b.Loop() {
				b.StopTimer()
				w := newWorld(b)
				pr := w.open()
				for range comments {
					pr.Comment("dev", strings.Repeat("The **login form** now returns the error from `Submit`.\n\n", 36))
				}
				verdict(pr, "FAIL")
				cmd := exec.CommandContext(b.Context(), gnuTime, "-f", "%M", "-o", report, binary)
				for name, value := range w.environment(w.last("issue_comment"), nil) {
					cmd.Env = append(cmd.Env, name+"="+value)
				}
				b.StartTimer()
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				w.wantState(pr, "failure")
				kibibytes, err := strconv.Atoi(strings.TrimSpace(readFile(b, report)))
				if err != nil {
					b.Fatal(err)
				}
				peak = max(peak, kibibytes)
			}
			b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
		})
	}
}
