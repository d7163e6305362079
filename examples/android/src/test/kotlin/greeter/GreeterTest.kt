package greeter

import org.junit.Assert.assertEquals
import org.junit.Test

class GreeterTest {
    @Test
    fun namesTheLevel() {
        assertEquals("Hello from API 34", greeting(34))
    }
}
