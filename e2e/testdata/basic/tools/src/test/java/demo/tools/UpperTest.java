package demo.tools;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class UpperTest {
    @Test
    public void shouts() {
        assertEquals("A", Upper.of("a"));
    }
}
