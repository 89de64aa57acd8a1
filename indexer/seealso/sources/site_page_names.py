"""What sites call the pages about themselves. Case, accents and punctuation do not count."""

# Policies and notices, whose names mean the same in any folder.
NOTICES = """
    privacy policy, privacy notice, privacy statement, data protection policy, cookie policy,
    cookies policy, cookie notice, cookie settings, cookie preferences, terms of use,
    terms of service, terms of sale, terms and conditions, terms & conditions,
    conditions of use, user agreement,
    acceptable use policy, legal notice, legal notices, refund policy, return policy,
    returns policy, refund and returns policy, shipping policy, comment policy, copyright policy,
    accessibility statement, affiliate disclosure, do not sell my personal information,
    about us, about me, about this site, about this blog, contact us, contact me,
    gizlilik politikası, gizlilik sözleşmesi, gizlilik bildirimi, gizlilik ilkeleri,
    gizlilik ve güvenlik, gizlilik ve güvenlik politikası, çerez politikası, çerez bildirimi,
    çerez tercihleri, çerez aydınlatma metni, aydınlatma metni, kvkk aydınlatma metni, kvkk metni,
    kvkk politikası, kvkk başvuru formu, açık rıza metni, kişisel verilerin korunması politikası,
    kullanım koşulları, kullanım şartları, kullanım sözleşmesi, kullanıcı sözleşmesi,
    üyelik sözleşmesi, hizmet şartları, şartlar ve koşullar, hüküm ve koşullar, yasal uyarı,
    sorumluluk reddi, mesafeli satış sözleşmesi, ön bilgilendirme formu, iade koşulları,
    iade politikası, iade şartları, teslimat koşulları, hakkımızda, hakkımda, bize ulaşın,
    impressum, datenschutzerklärung, datenschutzerklaerung, datenschutzhinweise, cookie richtlinie,
    nutzungsbedingungen, allgemeine geschäftsbedingungen, widerrufsbelehrung, haftungsausschluss,
    über uns, ueber uns, über mich, ueber mich,
    mentions légales, politique de confidentialité, politique de cookies, conditions générales,
    conditions d'utilisation, conditions générales d'utilisation, conditions générales de vente,
    qui sommes-nous, nous contacter, contactez-nous,
    aviso legal, política de privacidad, política privacidad, aviso de privacidad,
    política de cookies, términos y condiciones, términos de uso, condiciones de uso,
    quiénes somos, sobre nosotros,
    informativa privacy, informativa sulla privacy, note legali, termini e condizioni, chi siamo,
    privacybeleid, privacyverklaring, cookiebeleid, algemene voorwaarden, gebruiksvoorwaarden,
    over ons,
    política de privacidade, termos de uso, termos e condições, quem somos, sobre nós,
    fale conosco,
    политика конфиденциальности, politika konfidencialnosti, пользовательское соглашение,
    условия использования, публичная оферта, о нас, o nas, о сайте
"""
# These mean the site itself at its top. Deeper down, Contact may be a film or a class.
OF_THE_TOP = """
    about, contact, contact form, get in touch, resume, cv, imprint, colophon, disclaimer, sitemap,
    404, donate, donate now, make a donation, support us, support our work, thank you, thanks,
    donation confirmation, donation failed, donor dashboard, order confirmation, order received,
    subscription confirmed, unsubscribe, unsubscribed, newsletter signup, my account, lost password,
    forgot password, advertise, advertise with us,
    hakkında, biz kimiz, iletişim, iletişim formu, künye, site haritası, bağış yap, bağış yapın,
    destek ol, destek olun, bize destek olun, teşekkürler, teşekkür ederiz, sepetim, hesabım,
    siparişlerim, sipariş takibi, giriş yap, üye girişi, üye ol, kayıt ol, şifremi unuttum,
    abone ol, reklam ver,
    kontakt, agb, jetzt spenden, danke, vielen dank, mein konto,
    à propos, cgu, cgv, plan du site, faire un don, nous soutenir, merci, mon compte,
    contacto, acerca de, donar, gracias, mi cuenta, finalizar compra,
    contatti, contattaci, dona ora, sostienici, grazie, il mio account,
    colofon, doneer, steun ons, bedankt, mijn account,
    contato, contactos, doar, obrigado, minha conta,
    контакты, kontakty, обратная связь, поддержать, спасибо, личный кабинет
"""
# An article may have one of these as its subject, even at the top of a site.
ALSO_SUBJECTS = """
    privacy, data protection, gdpr, dmca, tos, cookies, terms, legal, copyright, accessibility,
    donation, donations, sponsor, sponsors, newsletter, subscribe, login, logout, sign in, sign up,
    register, account, reset password, cart, shopping cart, basket, checkout, wishlist,
    shipping, returns,
    gizlilik, kvkk, kişisel verilerin korunması, çerezler, telif hakkı, bağış, bülten, e-bülten,
    kayıt, üyelik, sepet, ödeme, teslimat, kargo, iade, iptal, değişim, teşekkür,
    datenschutz, spenden, spende, anmelden, warenkorb, kasse, versand,
    confidentialité, données personnelles, don, dons, connexion, panier,
    privacidad, términos, donaciones, iniciar sesión, carrito,
    donazioni, dona, accedi, carrello,
    voorwaarden, doneren, inloggen, winkelwagen, afrekenen,
    privacidade, termos, doações, doe, entrar, carrinho,
    конфиденциальность, пожертвования, вход, корзина
"""
# Folders that hold such pages, besides those with one of the names above.
FOLDERS = """
    page, pages, static, site, info, company, policy, policies, shop, kurumsal, sayfa, sayfalar,
    yasal, sözleşmeler, politikalar, rechtliches
"""
