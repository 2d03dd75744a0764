package markdown

import (
	"encoding/binary"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// decode returns text as UTF-8 with \n for line ends, and with each character in its usual spelling.
func decode(text string) (string, error) {
	if len(text) > MaxBytes {
		return "", ErrTooLarge
	}
	if printable(text) == len(text) {
		return expandLineEnds(text), nil
	}
	text = fromUTF16(text)
	if isBinary(text) {
		return "", ErrBinary
	}
	text = undoMojibake(text)
	if strings.Contains(text, "\x1b[") {
		text = terminalStyle.ReplaceAllString(text, "")
	}
	return expandLineEnds(visible(text)), nil
}

var terminalStyle = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// fromUTF16 knows UTF-16 by its byte order mark, or by the zero bytes of its ASCII characters.
func fromUTF16(text string) string {
	var zeros [2]int
	sample := text[:min(len(text), 1024)]
	for i := range len(sample) {
		if sample[i] == 0 {
			zeros[i%2]++
		}
	}
	var order binary.ByteOrder
	switch {
	case strings.HasPrefix(text, "\xff\xfe"), zeros[1] > len(sample)/8 && zeros[1] > 8*zeros[0]:
		order = binary.LittleEndian
	case strings.HasPrefix(text, "\xfe\xff"), zeros[0] > len(sample)/8 && zeros[0] > 8*zeros[1]:
		order = binary.BigEndian
	default:
		return text
	}
	raw, units := []byte(text), make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

// isBinary lets the odd control character through, since pasted logs have them.
func isBinary(text string) bool {
	controls := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' && (c < '\t' || c > '\r') && c != 0x1b {
			controls++
		}
	}
	return controls > 2 && controls > len(text)/20 || strings.IndexByte(text, 0) >= 0 && !utf8.ValidString(text)
}

// undoMojibake repairs UTF-8 that was read as Windows-1252, where "≥" has become "â‰¥".
func undoMojibake(text string) string {
	const latinLead = 0xc3 // the first byte of â, Â, Ã and ð
	if strings.IndexByte(text, latinLead) < 0 {
		return text
	}
	raw := make([]byte, 0, len(text))
	for _, r := range text {
		c, ok := charmap.Windows1252.EncodeRune(r)
		switch {
		case ok:
			raw = append(raw, c)
		case r <= 0xff:
			raw = append(raw, byte(r))
		default:
			return text
		}
	}
	if !utf8.Valid(raw) {
		return text
	}
	return string(raw)
}

// printable returns the length of the plain ASCII that a text begins with.
func printable(text string) int {
	for i := range len(text) {
		if c := text[i]; (c < ' ' || c > '~') && c != '\n' && c != '\t' {
			return i
		}
	}
	return len(text)
}

func visible(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		start := i
		i += printable(text[i:])
		if out = append(out, text[start:i]...); i == len(text) {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 && r == utf8.RuneError {
			r = charmap.Windows1252.DecodeByte(text[i])
		}
		i += size
		switch {
		case r == '\r' && (strings.HasPrefix(text[i:], "\n") || strings.HasPrefix(text[i:], "\r\n")): // Windows may convert a text twice
		case r == '\r', r == '\v', r == '\u2028', r == '\u2029', r == '\u0085':
			out = append(out, '\n')
		default:
			if r = respell(r); r >= 0 {
				out = utf8.AppendRune(out, r)
			}
		}
	}
	return string(out)
}

// expandLineEnds turns literal \n into line ends, in a text that has more of those than real ones.
// That is how a comment arrives when a shell did not expand it. Code keeps its \n.
func expandLineEnds(text string) string {
	lineEnds := strings.Count(strings.TrimSpace(text), "\n")
	if strings.Count(text, `\n`) <= lineEnds ||
		lineEnds > 0 && (strings.Contains(text, "\n```") || strings.Contains(text, "\n~~~") || strings.Contains(text, "\n    ")) {
		return text
	}
	var out strings.Builder
	var code spans
	code.find(text)
	for i := 0; i < len(text); {
		n := 1
		switch {
		case text[i] == '`':
			n = runLength(text, i)
			if end, ok := code.closer(i); ok && n < len("```") && !strings.Contains(text[i:end], `\n\n`) {
				n += end - i
			}
		case strings.HasPrefix(text[i:], `\r\n`):
			i += len(`\r`)
			continue
		case strings.HasPrefix(text[i:], `\n`):
			out.WriteByte('\n')
			i += len(`\n`)
			continue
		}
		out.WriteString(text[i : i+n])
		i += n
	}
	return out.String()
}
