package greeter

import android.provider.Settings
import androidx.test.platform.app.InstrumentationRegistry
import org.junit.Assert.assertEquals
import org.junit.Test

class DeviceTest {
    @Test
    fun animationsAreOff() {
        val settings = InstrumentationRegistry.getInstrumentation().targetContext.contentResolver
        assertEquals(0f, Settings.Global.getFloat(settings, Settings.Global.ANIMATOR_DURATION_SCALE), 0f)
    }
}
