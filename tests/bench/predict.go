package main

import "fmt"

// byStrategy runs a command that prints compare's table once for each repeat, however many rows read it.
func byStrategy(name string, command func() outcome) func(strategy string) contender {
	var tables []string
	return func(strategy string) contender {
		repeat := 0
		return contender{name, func() (float64, string) {
			repeat++
			if repeat > len(tables) {
				tables = append(tables, command().output)
			}
			return number(find(tables[repeat-1], `(?m)^`+strategy+` +([\d.]+) `)[0]), "mixed"
		}}
	}
}

func predictionRows() (rows []row) {
	cost := func(name string, read func(outcome) float64, args ...string) contender {
		return contender{
			name,
			func() (float64, string) { return read(run("./mdsync", append([]string{"predict"}, args...)...)), "" },
		}
	}
	seconds := func(o outcome) float64 { return o.seconds }
	megabytes := func(o outcome) float64 { return float64(o.peakKiB) / 1024 }
	large := []string{"grace", "--ranks", "8192", "--atoms", "3000000000", "--json", "large.json"}
	rows = []row{
		{"Predict grace", "s", []contender{cost("8 ranks", seconds, "grace")}},
		{"Predict it for 3 billion atoms", "s", []contender{cost("8,192 ranks", seconds, large...)}},
		{"Predict that", "peak MiB", []contender{cost("8,192 ranks", megabytes, large...)}},
	}
	predicted := byStrategy("predicted", func() outcome {
		run("./mdsync", "doctor", "--save-machine", "here.toml")
		return run("./mdsync", "predict", "stall", "--machine", "here.toml")
	})
	compared := byStrategy("compared", func() outcome { return run("./mdsync", "compare", "stall", "--ranks", "2") })
	for _, strategy := range []string{"full", "selective", "reduce", "async"} {
		rows = append(rows, row{
			fmt.Sprint("Predict stall on this machine, ", strategy), speed,
			[]contender{predicted(strategy), compared(strategy)},
		})
	}
	return rows
}
