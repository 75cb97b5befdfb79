import java.util.*;
import java.util.stream.*;
import java.math.BigDecimal;
import java.io.*;
public class Corners {
    static int n = 3;
    static final long BIG = 5;
    static double rate = 2;
    static String log = "";
    static List<String> names = Arrays.asList("b", "a");
    static List<String> up = names.stream().map(s -> s.toUpperCase()).collect(Collectors.toList());
    private int size = 2;
    private boolean isHot;
    int[] data = {1, 2, 3};
    static int bump() { n--; log += "b"; return n; }
    static double avg(int a, int b) { return (a + b) / 2; }
    static Object id(Object o) { return o; }
    static String f(Object o) { return "obj"; }
    static String f(String o) { return "str"; }
    static String f(long o) { return "long"; }
    static class P { String who = "p"; P() { init(); } void init() { log += "P"; } static int k = 1; }
    static class C extends P { String tag; List<String> l = new ArrayList<>(); C(int x) { super(); l.add(tag); } void init() { tag = "t"; } }
    public static void main(String[] a) throws Exception {
        for (int i = 0; i < n; i++) bump();
        System.out.println(n + log + rate + BIG / 2 + avg(1, 2) + up);
        n += bump(); System.out.println(n);
        System.out.println(f(1) + f("a") + f(id("a")) + f('c') + f(1.5));
        C c = new C(1); C.k++; System.out.println(c.l + c.who + P.k);
        Corners o = new Corners();
        for (int i = 0; i < o.size; i++) { o.size = 1; System.out.print(i); }
        for (int i = 0; i < o.data.length; i++) { o.data[i] *= -2; o.data[i] /= 4; }
        System.out.println(Arrays.toString(o.data) + o.isHot);
        String s = null;
        s = s + 1 + 1.5f + 'c' + 2L + true; System.out.println(s);
        String t = "x"; t += 1 + 2; t += 'c'; t += null; t += 1 > 2 ? "y" : "z"; System.out.println(t);
        int x = 7; x %= -3; long y = x; y <<= 2; System.out.println(x + " " + y + " " + -x / 2 + " " + (-7 >> 1) + ~x);
        int k = 0; k -= 3; System.out.println(k / 2);
        int m = 5; m--; m -= 9; System.out.println(m % 3);
        for (int i = 2; i > -3; i--) System.out.print(i / 2);
        boolean b = false; b |= x > 0; b &= true; System.out.println(b + " " + (b ^ true) + (x > 0 == y > 0));
        System.out.println('a' + 'b' + "c" + 'a' + 'b' + (char) ('a' + 1) + "abc".indexOf('c') + (int) 'a');
        Map<Character, Integer> counts = new HashMap<>();
        for (char ch : "aab".toCharArray()) counts.put(ch, counts.getOrDefault(ch, 0) + 1);
        System.out.println(counts);
        List<Integer> l = new ArrayList<>(Arrays.asList(2, 0, 1)); l.remove(l.get(1)); System.out.println(l);
        System.out.println(new BigDecimal("1.50").add(new BigDecimal(2)) + " " + Double.parseDouble("3") + Math.pow(2, 3) + Math.abs(-2) / 3);
        Object boxed = 1.0; Object flag = true; System.out.println(boxed + "" + flag + boxed.toString());
        File file = new File(".", "lines.txt");
        PrintWriter w = new PrintWriter(new OutputStreamWriter(new FileOutputStream(file), "GBK")); w.println("中" + 1); w.print(2.0); w.close();
        BufferedReader r = new BufferedReader(new InputStreamReader(new FileInputStream(file), "GBK"));
        String line; while ((line = r.readLine()) != null) System.out.println(line);
        r.close();
        file.delete();
        int p, q; p = q = 4; System.out.println(p * q / 3.0);
        System.out.println(String.join("/", "a/b".split("/")) + "a+b".split(java.util.regex.Pattern.quote("+"))[1]);
        StringBuilder sb = new StringBuilder(); String before = sb + "|" + sb.append("x"); System.out.println(before);
        for (String z : new String[0]) {} ;
        long ms = 1500; System.out.println(ms / 1000 + "s " + ms / 1000.0 + (float) ms / 1000);
        System.out.printf("%s %5.1f%n", l, 2.25);
        int i = 0; for (i = 0; i < 2; i++); System.out.println(i);
        for (int u = 0, v = 3; u < v; u++, v--) System.out.print(u + v);
        System.out.println(1 < 2 ? 1 < 0 ? "a" : "b" : "c");
    }
}
