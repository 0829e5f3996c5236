package main

const transposeParams = "dst []float32, src []byte, stride, k int"

// transposer turns 16 rows of k values, each of size bytes, into a panel: dst[j][row] = src[row][j].
//
// A register gathers 16 bytes from each of several rows. Zipping n such registers log2(n) times, where n
// values fill 16 bytes, leaves one column in each.
func transposer(size int, widen op) func(*machine) {
	n := 16 / size
	return func(m *machine) {
		registerBytes := min(m.registerBytes, lanes*size)
		dst := m.arg("dst_base")
		src := m.rowsFrom(m.arg("src_base"), m.arg("stride"), lanes)
		m.repeat(m.arg("k"), n, func() {
			for first := 0; first < lanes; first += registerBytes / size {
				v := make(vector, n)
				for i := range v {
					v[i] = gatherRows(m, registerBytes, src.at[first+i:], n)
				}
				for round := 1; round < n; round *= 2 {
					v = zip(m, v, size)
				}
				for j := range v {
					column := v[j : j+1]
					if widen != opMove {
						column = m.fresh(4 * registerBytes / size / m.registerBytes)
						for part := range column {
							m.set(column[part:part+1], widen, part, v[j:j+1])
						}
					}
					m.write(at(dst, j*vectorBytes+4*first), column)
				}
			}
			m.advance(16, src.pointers...)
			m.advance(n*vectorBytes, dst)
		})
	}
}

func gatherRows(m *machine, bytes int, rows []address, every int) *register {
	r := &register{bytes: bytes}
	var pieces []address
	var in []*register
	for i := range bytes / 16 {
		pieces, in = append(pieces, rows[i*every]), append(in, rows[i*every].base, rows[i*every].index)
	}
	m.record(r, in, func() { m.gather(r, pieces) })
	return r
}

func zip(m *machine, v vector, size int) vector {
	var out vector
	for i, r := range v[:len(v)/2] {
		for _, half := range []op{opZipLow, opZipHigh} {
			out = append(out, m.set(vector{{bytes: r.bytes}}, half, size, vector{r}, vector{v[i+len(v)/2]})...)
		}
	}
	return out
}
