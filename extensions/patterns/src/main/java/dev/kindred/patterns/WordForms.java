package dev.kindred.patterns;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;

/** The spellings of a token that a search takes for one. */
final class WordForms {
  /**
   * Accents, and the vowel points that most text leaves out. In other scripts a mark makes another
   * letter.
   */
  private static final Pattern OPTIONAL_MARKS =
      Pattern.compile(
          "(?<=[\\p{IsLatin}\\p{IsGreek}\\p{IsHebrew}\\p{IsArabic}])\\p{Mn}+|(?<=е)\u0308|\\p{Cf}");

  private WordForms() {}

  static String composed(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFC);
  }

  static String decomposed(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFD);
  }

  /** The token without accents, ligatures, soft hyphens or curly apostrophes. */
  static String folded(String token) {
    String bare =
        OPTIONAL_MARKS.matcher(Normalizer.normalize(token, Normalizer.Form.NFKD)).replaceAll("");
    char[] letters = composed(bare).replace('ʼ', '\'').toCharArray();
    char[] plain = new char[letters.length * 4];
    int length = ASCIIFoldingFilter.foldToASCII(letters, 0, plain, 0, letters.length);
    return length == 0
        ? token
        : new String(plain, 0, length).toLowerCase(Locale.ROOT).replace('ς', 'σ');
  }
}
