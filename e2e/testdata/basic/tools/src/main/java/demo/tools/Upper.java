package demo.tools;

public class Upper {
    public static String of(String text) {
        return text.toUpperCase();
    }
}
