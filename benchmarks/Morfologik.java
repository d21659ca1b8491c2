import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import morfologik.stemming.WordData;
import morfologik.stemming.polish.PolishStemmer;

/** A filter like hfst-optimized-lookup: a token a line in, a line for each of its readings out. */
public class Morfologik {
    private static final int BUFFER = 1 << 16;
    private static final PolishStemmer DICTIONARY = new PolishStemmer();

    /** The dictionary has only names with capitals, so a sentence's first word needs two tries. */
    private static List<WordData> analyses(String token) {
        List<WordData> found = DICTIONARY.lookup(token);
        boolean isCapitalised = !token.isEmpty() && Character.isUpperCase(token.codePointAt(0));
        return found.isEmpty() && isCapitalised
                ? DICTIONARY.lookup(token.toLowerCase(Locale.ROOT))
                : found;
    }

    public static void main(String[] unused) throws IOException {
        var utf8 = StandardCharsets.UTF_8;
        var tokens = new BufferedReader(new InputStreamReader(System.in, utf8), BUFFER);
        var output = new FileOutputStream(FileDescriptor.out);
        try (var lines = new BufferedWriter(new OutputStreamWriter(output, utf8), BUFFER)) {
            for (String token = tokens.readLine(); token != null; token = tokens.readLine()) {
                for (WordData analysis : analyses(token)) {
                    lines.append(token).write('\t');
                    lines.append(analysis.getStem()).write('\t');
                    lines.append(analysis.getTag()).write('\n');
                }
                lines.write('\n');
            }
        }
    }
}
