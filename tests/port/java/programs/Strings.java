import java.net.URLEncoder;
import java.text.SimpleDateFormat;
import java.util.*;
import java.util.regex.*;

public class Strings {
    private static final Pattern PAIR = Pattern.compile("(?<key>[a-z]+)=(\\d+)?", Pattern.CASE_INSENSITIVE);

    static void show(String[] pieces) {
        System.out.println(pieces.length + Arrays.toString(pieces));
    }

    static void grow(StringBuilder text) { text.append('!').append(1.0).append((String) null); }

    public static void main(String[] args) throws Exception {
        show("a,b,,c,,".split(","));
        show("a,b,,c,,".split(",", -1));
        show("a,b,,c,,".split(",", 2));
        show("a.b".split("."));
        show("a|b".split("|"));
        show(" a  b".split("\\s+"));
        show("a1b2".split("(\\d)"));
        show("".split(","));
        show(",".split(","));
        System.out.println("2024-05-06".replaceAll("(\\d+)-(\\d+)-(\\d+)", "$3/$2/$1 \\$"));
        System.out.println("a.b.c".replace(".", "$1") + "a.b.c".replaceFirst("\\.", "-"));
        System.out.println("abc1".matches("[a-z]+") + " " + "１２".matches("\\d+") + " " + "ab\n".matches("ab"));
        System.out.println("[" + "\u3000 a\u00a0\t".trim() + "]");
        System.out.println("tab\t\"q\" \\ \101\u4e2d\ud83d\ude00 {braces} 100% 'single'");
        String nothing = null;
        String word = "crawler";
        System.out.println("{" + nothing + "}" + word + "\\" + word.length());
        nothing += "x";
        System.out.println(nothing + word.substring(2) + word.substring(0, 2) + word.charAt(1));
        try {
            System.out.println(word.substring(0, word.indexOf("?")));
        } catch (StringIndexOutOfBoundsException e) {
            System.out.println("no question mark");
        }
        String[] parts = word.split("/");
        System.out.println(parts[parts.length - 1]);
        try {
            System.out.println(parts[parts.length - 2]);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println("no parent");
        }
        Matcher matcher = PAIR.matcher("A=1&b=&c=3");
        while (matcher.find()) {
            System.out.println(matcher.group("key") + ":" + matcher.group(2) + "@" + matcher.start());
        }
        StringBuilder text = new StringBuilder("a,");
        grow(text.deleteCharAt(text.length() - 1));
        System.out.println(text + " " + text.length());
        System.out.println(URLEncoder.encode("中 文*~/", "GBK") + " " + "A".equalsIgnoreCase(null));
        System.out.println(String.join("-", Arrays.asList("a", null)) + String.valueOf(3) + String.valueOf(true));
        Date day = new SimpleDateFormat("yyyy-MM-dd").parse("2024-05-06 07:08");
        System.out.println(new SimpleDateFormat("yyyy年MM月dd日 'at' HH:mm 100%").format(day));
        System.out.println("""
            first
              second\
             line
            """);
    }
}
