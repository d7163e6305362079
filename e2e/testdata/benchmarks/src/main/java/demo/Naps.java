package demo;

import org.openjdk.jmh.annotations.*;

@State(Scope.Benchmark)
public class Naps {
    @Param({"1", "2"})
    public int times;

    @Benchmark
    public void nap() throws Exception {
        Thread.sleep(times);
    }
}
