package stdlib

import (
	"math"
	"slices"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

var statisticsError = python.NewType("statistics.StatisticsError", python.ValueError)

func fillStatistics(_ *python.Interp, m *python.Module) {
	spread := func(lost int, root bool) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			data := statisticsData(in, c, lost+1)
			numbers := floatsOf(in, data)
			mean := exactSum(in, numbers) / float64(len(numbers))
			for i, x := range numbers {
				numbers[i] = (x - mean) * (x - mean)
			}
			variance := exactSum(in, numbers) / float64(len(numbers)-lost)
			if root {
				return python.Float(math.Sqrt(variance))
			}
			return intIfAllInts(data, variance)
		}
	}
	mean := func(in *python.Interp, data *python.List) float64 {
		return exactSum(in, floatsOf(in, data)) / float64(len(data.Items))
	}
	m.Functions(python.Natives{
		"variance": spread(1, false), "stdev": spread(1, true), "pvariance": spread(0, false), "pstdev": spread(0, true),
		"fmean": func(in *python.Interp, c python.Call) python.Value {
			return python.Float(mean(in, statisticsData(in, c, 1)))
		},
		"mean": func(in *python.Interp, c python.Call) python.Value {
			data := statisticsData(in, c, 1)
			return intIfAllInts(data, mean(in, data))
		},
		"median": func(in *python.Interp, c python.Call) python.Value {
			data := statisticsData(in, c, 1)
			in.CallMethod(data, "sort")
			middle := len(data.Items) / 2
			if len(data.Items)%2 == 1 {
				return data.Items[middle]
			}
			return in.Binary(pysyntax.Div, in.Binary(pysyntax.Add, data.Items[middle-1], data.Items[middle]), python.Int(2))
		},
		"mode": func(in *python.Interp, c python.Call) python.Value {
			commonest := in.CallMethod(in.Call(counterType, statisticsData(in, c, 1)), "most_common")
			return in.Item(in.Item(commonest, python.Int(0)), python.Int(0))
		},
	})
	m.Set("StatisticsError", statisticsError)
}

func statisticsData(in *python.Interp, c python.Call, atLeast int) *python.List {
	data := in.NewList(in.Collect(in.Known(in.Bind(c, "data", "...")[0]))...)
	if len(data.Items) < atLeast {
		in.Raise(statisticsError, "%s requires at least %s", c.Name, []string{"one data point", "two data points"}[atLeast-1])
	}
	return data
}

func intIfAllInts(data *python.List, x float64) python.Value {
	notInt := func(v python.Value) bool { return python.AsBig(v) == nil }
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 && !slices.ContainsFunc(data.Items, notInt) {
		return python.Int(x)
	}
	return python.Float(x)
}
